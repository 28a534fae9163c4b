/** Tells the user what a session's hooks said, and which of them failed or could not be run. */
import type { HookOutcome } from "../../src/wire/schema";
import type { Words } from "../noticeMessages";
import type { Session, SessionHost } from "./adapter";
import type { NoticeBoard } from "./noticeBoard";
import { TITLES, verbatim, wordsOfProblem } from "./words";

export class HookNotices {
  constructor(
    private readonly host: SessionHost,
    private readonly board: NoticeBoard,
  ) {}

  beginTurn(session: Session): void {
    if (!session.isSubagent) this.board.beginTurn(session.id);
  }

  /** Leaves out why a prompt was blocked, which goes with the prompt. */
  tellOutcome(sessionId: string, { failures, remarks }: HookOutcome): void {
    for (const problem of failures) {
      // A hook's error may be worded differently each time.
      const key = `${problem.code} ${problem.location}`;
      const [title, detail] = [TITLES.failed(problem.location), wordsOfProblem(problem)];
      this.board.post(this.rootOf(sessionId), "session", { key, severity: "error", title, detail });
    }
    for (const remark of remarks.filter(({ kind }) => kind !== "block")) {
      const severity = remark.kind === "message" ? "info" : "warning";
      const [title, detail] = [TITLES.remark(remark), verbatim(remark.text)];
      this.board.post(this.rootOf(sessionId), "turn", { key: JSON.stringify(remark), severity, title, detail });
    }
  }

  tellNotRun(session: Session, event: string, detail: Words): void {
    const title = TITLES.notRun(event);
    this.board.post(this.rootOf(session.id), "turn", { key: title.en, severity: "error", title, detail });
  }

  giveBack(session: Session, prompt: string, title: Words, detail: Words): void {
    this.board.post(session.id, "turn", { key: `prompt ${prompt}`, severity: "warning", title, detail, prompt });
  }

  /** Returns the session in whose conversation the user follows this one. */
  private rootOf(id: string): string {
    const session = this.host.sessionEvents.alreadyOpen().find((each) => each.id === id);
    return session?.isSubagent && session.parentId ? this.rootOf(session.parentId) : id;
  }
}
