/** Keeps each session's notices for the page, and writes each to stderr once. The model is sent none of them. */
import type { Notice } from "../noticeMessages";
import { safely, warn } from "./safely";

/** Past these limits the oldest are forgotten, and a hook's remarks go before anything else. */
const NOTICES_PER_SESSION = 50;
const SESSIONS = 500;

/** Describes a notice. While a session has one with the same `key`, dismissed or not, it is not shown again. */
export interface NewNotice extends Omit<Notice, "id" | "prompt"> {
  key: string;
  prompt?: string;
}

/** A `turn` notice may come again after the user's next message. A `plan` notice goes when the plan drops it. */
type Span = "turn" | "session" | "plan";

interface Posted {
  notice: Notice;
  span: Span;
  isDismissed: boolean;
  mayRepeat: boolean;
}

export class NoticeBoard {
  private readonly bySession = new Map<string, Map<string, Posted>>();
  private readonly listeners = new Set<(session: string) => void>();
  private lastId = 0;

  /** With a page to give a prompt back in, it stays out of stderr: it may have been blocked for holding a secret. */
  constructor(private readonly hasPage: boolean) {}

  shownIn(session: string): Notice[] {
    return [...(this.bySession.get(session)?.values() ?? [])].flatMap((each) => (each.isDismissed ? [] : each.notice));
  }

  post(session: string, span: Span, { key, prompt, ...rest }: NewNotice, isOnStderr = false): void {
    const posted = this.bySession.get(session) ?? new Map<string, Posted>();
    if (posted.get(key)?.mayRepeat === false) return;
    const notice = { ...rest, prompt, id: ++this.lastId };
    putLast(posted, key, { notice, span, isDismissed: false, mayRepeat: false }, NOTICES_PER_SESSION, isRemark);
    putLast(this.bySession, session, posted, SESSIONS);
    const returned = prompt !== undefined && !this.hasPage && `Your message was: ${prompt}`;
    const text = [[rest.title.en, rest.detail.en].filter(Boolean).join(": "), returned].filter(Boolean).join("\n");
    // A hook's words must not drive the terminal.
    if (!isOnStderr) warn(text.replace(/[^\P{Cc}\n\t]/gu, ""));
    this.announce(session);
  }

  /** Makes these the session's `plan` notices. One that any of the `live` sessions has is not written again. */
  replacePlanNotices(session: string, notices: NewNotice[], live: string[]): void {
    const posted = this.bySession.get(session);
    const keys = new Set(notices.map(({ key }) => key));
    const gone = [...(posted ?? [])].filter(([key, { span }]) => span === "plan" && !keys.has(key));
    for (const [key] of gone) posted?.delete(key);
    if (gone.length > 0) this.announce(session);
    for (const notice of notices.slice(0, NOTICES_PER_SESSION)) {
      const isOnStderr = live.some((other) => this.bySession.get(other)?.has(notice.key));
      this.post(session, "plan", notice, isOnStderr);
    }
  }

  beginTurn(session: string): void {
    for (const each of this.bySession.get(session)?.values() ?? []) each.mayRepeat = each.span === "turn";
  }

  dismiss(session: string, id: number): void {
    for (const each of this.bySession.get(session)?.values() ?? []) each.isDismissed ||= each.notice.id === id;
    this.announce(session);
  }

  onChange(listener: (session: string) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private announce(session: string): void {
    for (const listener of this.listeners) safely("show a notice", () => listener(session));
  }
}

const isRemark = ({ notice }: Posted) => notice.severity === "info";

function putLast<Value>(
  map: Map<string, Value>,
  key: string,
  value: Value,
  limit: number,
  goesFirst = (_: Value) => true,
): void {
  map.delete(key);
  if (map.size >= limit) {
    const entries = [...map];
    map.delete((entries.find(([, each]) => goesFirst(each)) ?? entries[0])?.[0] ?? key);
  }
  map.set(key, value);
}
