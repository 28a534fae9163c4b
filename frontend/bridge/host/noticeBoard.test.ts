import { expect, test, vi } from "vitest";
import { type NewNotice, NoticeBoard } from "./noticeBoard";
import { warn } from "./safely";
import { verbatim } from "./words";

vi.mock("./safely", async (original) => ({ ...(await original()), warn: vi.fn() }));

const notice = (key: string, more: Partial<NewNotice> = {}): NewNotice => ({
  key,
  severity: "error",
  title: verbatim(key),
  detail: verbatim(""),
  ...more,
});
const titlesOn = (board: NoticeBoard) => board.shownIn("one").map(({ title }) => title.en);

test("after the next message, only a turn's dismissed notice can come again", () => {
  const board = new NoticeBoard(true);
  const postAll = () => {
    for (const span of ["turn", "session", "plan"] as const) board.post("one", span, notice(span));
  };
  postAll();
  for (const { id } of board.shownIn("one")) board.dismiss("one", id);
  postAll();
  expect(titlesOn(board)).toEqual([]);
  board.beginTurn("one");
  postAll();
  expect(titlesOn(board)).toEqual(["turn"]);
});

test("a talkative hook cannot push out a prompt that is waiting to be taken back", () => {
  const board = new NoticeBoard(true);
  board.post("one", "turn", notice("blocked", { prompt: "Mine" }));
  for (let count = 0; count < 200; count++) board.post("one", "turn", notice(`${count}`, { severity: "info" }));
  expect(titlesOn(board)).toHaveLength(50);
  expect(titlesOn(board)).toContain("blocked");
});

test("stderr gets no control characters, and a prompt only when there is no page", () => {
  new NoticeBoard(true).post("one", "turn", notice("a\u001b[2Jb", { prompt: "Mine" }));
  expect(warn).toHaveBeenLastCalledWith("a[2Jb");
  new NoticeBoard(false).post("one", "turn", notice("blocked", { prompt: "Mine" }));
  expect(warn).toHaveBeenLastCalledWith("blocked\nYour message was: Mine");
});
