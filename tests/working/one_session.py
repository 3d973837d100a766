"""One session of an agent, in a process of its own: FRAMEWORK STORE URL TEXT. Prints the agent's reply."""

import sys

from remanent import Memory


def langgraph(memory, url, text):
    import openai
    from langgraph.graph import START, MessagesState, StateGraph

    from remanent.integrations.langgraph import Checkpointer, Store

    def respond(state, *, store):
        known = [f"stored: {item.value['text']}" for item in store.search(("notes",), query=text)]
        store.put(("notes",), str(len(state["messages"])), {"text": text})
        said = [f"checkpointed: {message.content}" for message in state["messages"]]
        messages = [{"role": "user", "content": each} for each in known + said]
        reply = openai.OpenAI(base_url=url, api_key="k").chat.completions.create(model="m", messages=messages)
        return {"messages": [("ai", reply.choices[0].message.content)]}

    builder = StateGraph(MessagesState).add_node(respond).add_edge(START, "respond")
    graph = builder.compile(checkpointer=Checkpointer(memory), store=Store(memory))
    return graph.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "t"}})["messages"][-1].content


def agents(memory, url, text):
    import openai
    from agents import Agent, OpenAIResponsesModel, Runner, set_tracing_disabled

    from remanent.integrations.openai_agents import Session

    set_tracing_disabled(True)
    agent = Agent(name="a", model=OpenAIResponsesModel("m", openai.AsyncOpenAI(base_url=url, api_key="k")))
    return Runner.run_sync(agent, text, session=Session(memory, "t")).final_output


def claude(memory, url, text):
    import anthropic

    from remanent.integrations.anthropic import MemoryTool

    runner = anthropic.Anthropic(base_url=url, api_key="k").beta.messages.tool_runner(
        model="m", max_tokens=99, messages=[{"role": "user", "content": text}], tools=[MemoryTool(memory)]
    )
    return runner.until_done().content[0].text


if __name__ == "__main__":
    framework, store, *arguments = sys.argv[1:]
    with Memory(store) as opened:
        print(globals()[framework](opened, *arguments))
