"""A language model that finds the facts that a test gives it."""

import json


def fact(quote, text=None, category="thing", relation="unrelated", bears_on=(), **fields):
    return {"quote": quote, "fact": text or quote, "category": category, "relation": relation, "on": bears_on} | fields


def replying(*facts):
    """A model that gives these facts for the messages that hold their quotes, and numbers them as it is told to."""

    def model(prompt):
        model.prompts.append(prompt)
        data, reply = json.loads(prompt.rpartition("\n\n")[2]), []
        known = dict(data.get("known", {}))
        for message, shown in data.get("messages", {}).items():
            for each in (each for each in facts if each.get("said", each["quote"]) in shown["text"]):
                earlier = [int(number) for number, text in known.items() if any(word in text for word in each["on"])]
                number = data["first_number"] + len(reply)
                known[number] = each["fact"]
                filled = {"number": number, "message": int(message), "earlier": earlier}
                reply.append({"importance": 3, "names": [], "date": ""} | filled | each)
        return {"facts": reply}

    model.prompts = []
    return model
