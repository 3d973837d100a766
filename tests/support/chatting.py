"""One turn of an app's conversation, with a tool, through each of the three APIs."""

SYSTEM = " ".join(f"Rule {number}: be helpful, brief and exact in case {number}." for number in range(120))
SCHEMA = {"type": "object", "properties": {}}
RESULT = "It is sunny, with a light wind from the west."


def ask_claude(client, system, messages, **options):
    """The reply, and the message that answers its tool call if it made one."""
    tools = [{"name": "weather", "input_schema": SCHEMA}]
    with client.messages.stream(
        model="m", max_tokens=99, system=system, tools=tools, messages=messages, **options
    ) as stream:
        content = [block.to_dict() for block in stream.get_final_message().content]
    results = [
        {"type": "tool_result", "tool_use_id": each["id"], "content": RESULT} for each in content if "id" in each
    ]
    return [{"role": "assistant", "content": content}, *[{"role": "user", "content": results}] * bool(results)]


def claude(client, history):
    return ask_claude(client, SYSTEM, history, cache_control={"type": "ephemeral"})


def chat(client, history):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]
    messages = [{"role": "system", "content": SYSTEM}, *history]
    reply = client.chat.completions.create(model="gpt-5.6", tools=tools, messages=messages).choices[0].message
    return [
        reply.to_dict(),
        *({"role": "tool", "tool_call_id": each.id, "content": RESULT} for each in reply.tool_calls or ()),
    ]


def responses(client, history):
    tools = [{"type": "function", "name": "weather", "parameters": SCHEMA}]
    [item] = client.responses.create(model="gpt-5.6", instructions=SYSTEM, tools=tools, input=history).output
    is_call = item.type == "function_call"
    return [
        item.to_dict(),
        *([{"type": "function_call_output", "call_id": item.call_id, "output": RESULT}] if is_call else []),
    ]


def converse(ask, client, prompts, between=lambda number: None):
    history = []
    for number, prompt in enumerate(prompts):
        history.append({"role": "user", "content": prompt})
        history += ask(client, history)
        between(number)
        history += ask(client, history)
    return history
