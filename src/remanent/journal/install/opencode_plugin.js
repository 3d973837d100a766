// Written by `remanent install opencode`. It passes each turn to Remanent's hook, and the hook's answer to the model.
import { spawnSync } from "node:child_process";

const COMMAND = __COMMAND__;
const KEPT = 6000; // characters from each end of a tool's output

export const Remanent = async ({ directory }) => {
  const sessions = new Map();
  const subagents = new Set();

  function hook(name, session, fields) {
    const event = { hook_event_name: name, session_id: session, cwd: directory, ...fields };
    const options = { input: JSON.stringify(event), encoding: "utf8", timeout: 10000 };
    try {
      const reply = JSON.parse(spawnSync(COMMAND[0], COMMAND.slice(1), options).stdout);
      return reply.hookSpecificOutput?.additionalContext ?? "";
    } catch {
      return ""; // nothing to add, or no Remanent: the turn goes ahead either way
    }
  }

  function abridged({ callID, tool, state: { status, input, output = "", error, metadata = {} } }) {
    const { command, filePath, todos } = input;
    const files = metadata.files?.map?.((file) => ({ filePath: file.filePath }));
    const shown = output.length > 2 * KEPT ? `${output.slice(0, KEPT)}\n${output.slice(-KEPT)}` : output;
    const kept = { input: { command, filePath, todos }, metadata: { exit: metadata.exit, files } };
    return { callID, tool, state: { status, error, output: shown, ...kept } };
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return;
      const said = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = said.map((part) => part.text).join("\n").replace(/^"([^"]*)"$/, "$1"); // as `opencode run` quotes it
      const opening = sessions.get(sessionID)?.opening ?? hook("SessionStart", sessionID, {});
      const recalled = COMMAND.includes("--recall") ? hook("UserPromptSubmit", sessionID, { prompt }) : "";
      sessions.set(sessionID, { opening, recalled, prompt, promptID: message.id, reply: "", tools: new Map() });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const turn = sessions.get(sessionID);
      if (turn) system.push(...[turn.opening, turn.recalled].filter(Boolean));
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      const { part } = properties;
      const turn = sessions.get(part?.sessionID ?? properties.sessionID);
      if (!turn?.tools) return;
      if (type === "message.part.updated" && part.messageID !== turn.promptID) {
        if (part.type === "text" && !part.synthetic) turn.reply = part.text;
        if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) {
          if (!turn.tools.has(part.callID)) turn.reply = "";
          turn.tools.set(part.callID, abridged(part));
        }
      } else if (type === "session.idle") {
        const fields = { prompt: turn.prompt, last_assistant_message: turn.reply, tools: [...turn.tools.values()] };
        turn.tools = null;
        hook("Stop", properties.sessionID, fields);
      }
    },
  };
};
