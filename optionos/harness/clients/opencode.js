// Written by `optionos install`. It only passes OpenCode's events to `optionos hook opencode`.
import { spawn } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

const COMMAND = "HOOK COMMAND";

export const OptionOS = async ({ client, directory }) => {
  const run = (fields) =>
    new Promise((resolve, reject) => {
      const hook = spawn("/bin/sh", ["-c", COMMAND], { cwd: directory, timeout: 60_000, stdio: ["pipe", "pipe", "ignore"] });
      let output = "";
      hook.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
      hook.on("error", reject).on("close", () => resolve(output));
      hook.stdin.on("error", () => {}).end(JSON.stringify({ cwd: directory, ...fields }));
    });

  const tell = (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});

  /** The hook's reply. With `transcript`, the hook gets the whole session in a file that lasts as long as the call. */
  const ask = async (hook_event_name, id, { transcript, ...fields } = {}) => {
    let folder;
    try {
      if (transcript) {
        folder = await mkdtemp(join(tmpdir(), "optionos-"));
        const [info, messages] = await Promise.all([client.session.get({ path: { id } }), client.session.messages({ path: { id } })]);
        fields.transcript_path = join(folder, "session.json");
        await writeFile(fields.transcript_path, JSON.stringify({ info: info.data, messages: messages.data }));
      }
      const reply = JSON.parse((await run({ hook_event_name, session_id: id, ...fields })) || "{}");
      if (reply.systemMessage) tell(reply.systemMessage);
      return { ...reply, context: reply.hookSpecificOutput?.additionalContext };
    } catch (error) {
      tell(`The optionOS plugin failed, and the agent goes on: ${error}`);
      return {};
    } finally {
      if (folder) await rm(folder, { recursive: true, force: true });
    }
  };

  const { launcher } = await ask("Load", "plugin");
  if (!launcher) return {}; // optionOS is not installed on this machine
  const contexts = new Map(); // by session: its latest summary, and the text that goes with it
  const failures = new Map();

  return {
    "shell.env": async ({ sessionID }, { env }) => {
      env.PATH = [dirname(launcher), env.PATH ?? process.env.PATH].join(delimiter);
      if (sessionID) env.OPTIONOS_AGENT = sessionID;
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const first = messages.find(({ info }) => info.role === "user");
      if (!first) return;
      const id = first.info.sessionID;
      const summary = messages.findLast(({ info }) => info.summary === true && info.finish)?.info.id ?? "";
      if (contexts.get(id)?.summary !== summary) {
        const fields = summary ? { source: "compact", transcript: true } : { source: "startup" };
        contexts.set(id, { summary, text: (await ask("SessionStart", id, fields)).context });
      }
      const { text } = contexts.get(id);
      if (text) first.parts = [...first.parts, { type: "text", text, synthetic: true }];
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool !== "todowrite") return;
      const { context } = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (context) result.output += `\n\n${context}`;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.error") failures.set(id, properties.error?.name);
      if (type !== "session.idle") return;
      const failure = failures.get(id);
      failures.delete(id);
      if (failure && failure !== "MessageAbortedError") return;
      const { reason } = await ask("Stop", id, { interrupted: Boolean(failure) });
      if (reason) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason, synthetic: true }] } });
    },
  };
};
