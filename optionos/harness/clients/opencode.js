// Written by `optionos install`. It only passes OpenCode's events to `optionos hook opencode`.
import { spawn } from "node:child_process";
import { delimiter, dirname } from "node:path";

const COMMAND = "HOOK COMMAND";

export const OptionOS = async ({ client, directory }) => {
  const tell = (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});

  /** A failure here must never stop the agent. */
  const guarded = (handler) => (input, output) =>
    handler(input, output).catch((error) => void tell(`The optionOS plugin failed, and the agent goes on: ${error}`));

  const ask = async (hook_event_name, session_id, fields) => {
    const output = await new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: 60_000, stdio: ["pipe", "pipe", "ignore"] };
      const hook = spawn("/bin/sh", ["-c", COMMAND], options);
      let text = "";
      hook.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      hook.on("error", reject).on("close", () => resolve(text));
      hook.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...fields }));
    });
    const reply = JSON.parse(output || "{}");
    if (reply.systemMessage) tell(reply.systemMessage);
    return { ...reply, context: reply.hookSpecificOutput?.additionalContext };
  };

  const launcher = (await guarded(ask)("Load", "plugin"))?.launcher;
  if (!launcher) return {}; // optionOS is not installed on this machine
  const contexts = new Map(); // by session: its latest summary, and the text that goes with it

  const start = async (id, compacted) => {
    const info = (await client.session.get({ path: { id } })).data;
    const agent_id = info.parentID && id;
    if (!compacted) return ask("SessionStart", id, { source: "startup", agent_id });
    const messages = (await client.session.messages({ path: { id } })).data;
    return ask("SessionStart", id, { source: "compact", agent_id, export: { info, messages } });
  };

  return {
    "shell.env": async ({ sessionID }, { env }) => {
      env.PATH = [dirname(launcher), env.PATH ?? process.env.PATH].join(delimiter);
      if (sessionID) env.OPTIONOS_AGENT = sessionID;
    },
    "experimental.chat.messages.transform": guarded(async (_, { messages }) => {
      const first = messages.find(({ info }) => info.role === "user");
      if (!first) return;
      const id = first.info.sessionID;
      const summary = messages.findLast(({ info }) => info.summary === true && info.finish)?.info.id ?? "";
      if (contexts.get(id)?.summary !== summary) contexts.set(id, { summary, text: (await start(id, summary)).context });
      const { text } = contexts.get(id);
      if (text) first.parts = [...first.parts, { type: "text", text, synthetic: true }];
    }),
    "tool.execute.after": guarded(async ({ tool, sessionID, args }, result) => {
      if (tool !== "todowrite") return;
      const { context } = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (context) result.output += `\n\n${context}`;
    }),
    event: guarded(async ({ event }) => {
      if (event.type !== "session.idle") return;
      const path = { id: event.properties.sessionID };
      const last = (await client.session.messages({ path, query: { limit: 1 } })).data.at(-1)?.info;
      if (!last || (last.error && last.error.name !== "MessageAbortedError")) return;
      const { reason } = await ask("Stop", path.id, { interrupted: Boolean(last.error) || !last.time.completed });
      if (!reason) return;
      const model = { providerID: last.providerID, modelID: last.modelID };
      const parts = [{ type: "text", text: reason, synthetic: true }];
      await client.session.promptAsync({ path, body: { agent: last.agent, model, parts } });
    }),
  };
};
