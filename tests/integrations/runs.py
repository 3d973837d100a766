"""Each framework's own runner, with memory in one line: `python runs.py NAME STORE MODEL_URL THREAD PROMPT...`."""

import asyncio
import sys

from remanent import Memory


def weather() -> str:
    """Tell the weather."""
    return "Sunny."


async def langchain(memory, url, thread, prompts, provider="openai:gpt-5.6"):
    from langchain.agents import create_agent
    from langchain.chat_models import init_chat_model

    from remanent.integrations.langchain import MemoryMiddleware
    from remanent.integrations.langgraph import Checkpointer

    model = init_chat_model(provider, base_url=url, api_key="k")
    agent = create_agent(model, [weather], middleware=[MemoryMiddleware(memory)], checkpointer=Checkpointer(memory))
    for number, prompt in enumerate(prompts):
        arguments = {"messages": [("user", prompt)]}, {"configurable": {"thread_id": thread}}
        state = await agent.ainvoke(*arguments) if number % 2 else agent.invoke(*arguments)
    return state


async def langchain_claude(*arguments):
    return await langchain(*arguments, "anthropic:m")


async def langgraph(memory, url, thread, prompts):
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    from remanent.integrations.langchain import with_memory

    model = with_memory(ChatOpenAI(model="gpt-5.6", base_url=url, api_key="k").bind_tools([weather]), memory)
    builder = StateGraph(MessagesState).add_node("reply", lambda state: {"messages": model.invoke(state["messages"])})
    builder.add_node(ToolNode([weather])).add_edge(START, "reply").add_edge("tools", "reply")
    graph = builder.add_conditional_edges("reply", tools_condition).compile(checkpointer=InMemorySaver())
    return [graph.invoke({"messages": prompt}, {"configurable": {"thread_id": thread}}) for prompt in prompts]


async def agents(memory, url, thread, prompts, way="filter"):
    import agents
    from openai import AsyncOpenAI

    from remanent.integrations.openai_agents import Session, with_memory

    agents.set_tracing_disabled(True)
    client = AsyncOpenAI(base_url=url, api_key="k")
    kind = agents.OpenAIChatCompletionsModel if "chat" in way else agents.OpenAIResponsesModel
    model = kind("gpt-5.6", memory.wrap(client, thread=thread) if "wrap" in way else client)
    agent = agents.Agent("a", model=model, tools=[agents.function_tool(weather)])
    options = {} if "wrap" in way else with_memory(memory, thread=None if "session" in way else thread)
    options["session"] = Session(memory, thread) if "session" in way else agents.SQLiteSession(thread)
    for number, prompt in enumerate(prompts):
        if number % 2:
            async for _ in agents.Runner.run_streamed(agent, prompt, **options).stream_events():
                pass
        else:
            await agents.Runner.run(agent, prompt, **options)
    return await options["session"].get_items()


async def agents_session(*arguments):
    return await agents(*arguments, "session")


async def agents_chat_session_wrap(*arguments):
    return await agents(*arguments, "chat session wrap")


async def agents_session_wrap(*arguments):
    return await agents(*arguments, "session wrap")


async def pydantic_ai(memory, url, thread, prompts, claude=False):
    from pydantic_ai import Agent
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    from remanent.integrations.pydantic_ai import MemoryCapability

    kind, provider = (AnthropicModel, AnthropicProvider) if claude else (OpenAIResponsesModel, OpenAIProvider)
    model = kind("gpt-5.6", provider=provider(base_url=url, api_key="k"))
    agent, history = Agent(model, tools=[weather], capabilities=[MemoryCapability(lambda run: run.deps)]), []
    for number, prompt in enumerate(prompts):
        options = {"message_history": history, "conversation_id": thread, "deps": memory}
        if number % 2:
            async with agent.run_stream(prompt, **options) as result:
                await result.get_output()
        else:
            result = await agent.run(prompt, **options)
        history = result.all_messages()
    return history


async def pydantic_ai_claude(*arguments):
    return await pydantic_ai(*arguments, claude=True)


async def adk(memory, url, thread, prompts):
    import urllib3
    from google.adk.agents import Agent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai.types import Content, Part

    from remanent.integrations.google_adk import with_memory

    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            sent = [{"content": each.model_dump_json(exclude_none=True)} for each in llm_request.contents]
            urllib3.request("POST", f"{url}/chat/completions", json={"model": "m", "messages": sent})
            is_answered = llm_request.contents[-1].parts[0].function_response
            part = Part(text="Noted.") if is_answered else Part.from_function_call(name="weather", args={})
            yield LlmResponse(content=Content(role="model", parts=[part]))

    runner = InMemoryRunner(Agent(name="a", model=Model(model="m"), tools=[weather]), app_name="app")
    with_memory(runner, memory, space=lambda app, user: user)
    ids = {"user_id": "default", "session_id": thread}
    await runner.session_service.create_session(app_name="app", **ids)
    for prompt in prompts:
        async for _ in runner.run_async(new_message=Content(role="user", parts=[Part(text=prompt)]), **ids):
            pass
    await runner.memory_service.add_session_to_memory(
        session := await runner.session_service.get_session(app_name="app", **ids)
    )
    return session


if __name__ == "__main__":
    name, location, url, thread, *prompts = sys.argv[1:]
    with Memory(location) as memory:
        print(asyncio.run(globals()[name](memory, url, thread, prompts)))
