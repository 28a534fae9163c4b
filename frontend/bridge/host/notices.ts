/** Posts what a session's plan says that it is missing, and serves each session's notices to the harness's page. */
import { NOTICES_PATH } from "../noticeMessages";
import type { WebHost } from "./adapter";
import type { NoticeBoard } from "./noticeBoard";
import type { Sessions } from "./sessions";

export function postPlanNotices(sessions: Sessions, board: NoticeBoard): () => void {
  return sessions.onViewChange((session) => {
    // A subagent's plan is its root's, which has been told.
    if (session.isSubagent) return;
    const live = sessions.live().map(({ id }) => id);
    board.replacePlanNotices(session.id, sessions.viewOf(session).notices, live);
  });
}

export function serveNotices(host: WebHost, board: NoticeBoard): void {
  host.webServer.addChannel(`/${NOTICES_PATH}`, (query, send) => {
    const session = query.get("session") ?? "";
    const sendAll = () => send(JSON.stringify(board.shownIn(session)));
    sendAll();
    return {
      received: (id) => board.dismiss(session, Number(id)),
      closed: board.onChange((changed) => changed === session && sendAll()),
    };
  });
}
