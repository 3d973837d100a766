// The official Node clients, given nothing but the proxy's address and a token.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const [url, apiKey] = process.argv.slice(2);
const openai = new OpenAI({ baseURL: `${url}/openai/v1`, apiKey });
const claude = new Anthropic({ baseURL: `${url}/anthropic`, apiKey });
const ask = (way) => [{ role: "user", content: `What is my cat called? (${way})` }];
const calls = [
  () => openai.chat.completions.create({ model: "m", messages: ask("chat") }),
  () => openai.chat.completions.stream({ model: "m", messages: ask("chat stream") }).finalMessage(),
  () => openai.responses.create({ model: "m", input: ask("responses") }),
  () => openai.responses.stream({ model: "m", input: ask("responses stream") }).finalResponse(),
  () => claude.messages.create({ model: "m", max_tokens: 99, messages: ask("messages") }),
  () => claude.messages.stream({ model: "m", max_tokens: 99, messages: ask("messages stream") }).finalMessage(),
];
for (const call of calls) console.log(JSON.stringify(await call()));
