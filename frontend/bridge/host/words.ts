/** Words what the bridge itself tells the user, and the daemon's problems, in both languages. */
import { PHRASES } from "../../src/i18n/zh-facts";
import { translateProblem } from "../../src/i18n/zh-problems";
import type { Problem, Remark } from "../../src/wire/schema";
import type { Words } from "../noticeMessages";
import { reasonOf } from "./safely";

/** Has a message that is fit for the model, and the same in `words` for the user. */
export class WordedError extends Error {
  constructor(readonly words: Words) {
    super(words.en);
  }
}

/** Wraps a third party's text, which is not translated. */
export const verbatim = (text: string): Words => ({ en: text, zh: text });

export const joined = (parts: Words[], separator = "\n"): Words => ({
  en: parts.flatMap(({ en }) => en || []).join(separator),
  zh: parts.flatMap(({ zh }) => zh || []).join(separator),
});

export const wordsOfError = (error: unknown) =>
  error instanceof WordedError ? error.words : verbatim(reasonOf(error));

/** Returns a problem's sentence and its next step. */
export function wordsOfProblem(problem: Problem): Words {
  const chinese = translateProblem(problem, (code) => PHRASES[code]);
  // A sentence may end in a quotation, which has no full stop of its own.
  const ended = (text: string, stop: string) => (/[.!?。！？]$/.test(text) ? text : text + stop);
  return { en: `${ended(problem.message, ".")} ${problem.hint}`, zh: ended(chinese.message, "。") + chinese.hint };
}

export const locatedProblem = (problem: Problem) => joined([verbatim(problem.location), wordsOfProblem(problem)], ": ");

export const DAEMON = {
  down: {
    en: "dsh-loadout is not running. Start it with `dsh-loadout serve`.",
    zh: "dsh-loadout 未在运行。请用 `dsh-loadout serve` 启动。",
  },
  stalled: {
    en: "dsh-loadout is not answering, so nothing was sent to it. If this lasts, end its process.",
    zh: "dsh-loadout 没有响应，因此未向它发送请求。如果持续如此，请结束它的进程。",
  },
  endedMeanwhile: {
    en: "dsh-loadout ended before it answered. The call may have run: check before you repeat it.",
    zh: "dsh-loadout 在答复之前已退出。该调用可能已经执行，请先检查再重试。",
  },
  stalledMeanwhile: {
    en: "dsh-loadout did not answer in time. The call may have run: check before you repeat it.",
    zh: "dsh-loadout 未能按时答复。该调用可能已经执行，请先检查再重试。",
  },
  gaveNoVerdict: {
    en: "dsh-loadout ended or stopped answering before the hooks had decided.",
    zh: "钩子尚未作出决定，dsh-loadout 就已退出或停止响应。",
  },
  tooLarge: (mebibytes: number) => ({
    en: `It is past the limit of ${mebibytes} MiB a message, so it was not passed on.`,
    zh: `它超出了每条消息 ${mebibytes} MiB 的上限，因此未被转发。`,
  }),
};

export const TITLES = {
  unplanned: {
    en: "dsh-loadout could not be reached, so this session gets none of the skills and servers that its scope or preset governs",
    zh: "无法连接 dsh-loadout，因此本会话得不到其范围或预设所管辖的技能和服务器",
  },
  promptBlocked: { en: "A hook blocked your message", zh: "钩子拦截了你的消息" },
  noReason: (hook: string) => ({ en: `${hook} gave no reason.`, zh: `${hook} 未给出原因。` }),
  promptUnchecked: {
    en: "Your message was not sent: a guard could not check it",
    zh: "你的消息未发送：守卫钩子无法检查它",
  },
  promptQuestion: {
    en: "A guard could not check your message. Send it anyway?",
    zh: "守卫钩子无法检查你的消息。仍要发送吗？",
  },
  callQuestion: { en: "A guard could not check this call.", zh: "守卫钩子无法检查此调用。" },
  hookQuestion: { en: "A hook asks you first.", zh: "钩子请求先征得你的同意。" },
  notRun: (event: string) => ({ en: `A ${event} hook could not be run`, zh: `无法运行 ${event} 钩子` }),
  failed: (hook: string) => ({
    en: `The hook ${hook} failed, and decided nothing`,
    zh: `钩子 ${hook} 运行失败，未作出任何决定`,
  }),
  remark: ({ hook, kind }: Remark) =>
    kind === "message"
      ? { en: `The hook ${hook} says`, zh: `钩子 ${hook} 提示` }
      : { en: `The hook ${hook} ended the turn`, zh: `钩子 ${hook} 结束了本轮对话` },
};
