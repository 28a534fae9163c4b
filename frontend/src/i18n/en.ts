import type { OperationRow, Phrased, Problem, Progress } from "../wire/schema";
import { ACTIONS, EFFECTS } from "../wire/tables";
import { type Kind, perKind, type Status } from "../wire/words";
import { counted } from "./counted";
import { authoringInEnglish } from "./en-authoring";
import { budgetInEnglish } from "./en-budget";
import { marketInEnglish } from "./en-market";
import { serversInEnglish } from "./en-servers";
import { settingsInEnglish } from "./en-settings";
import { sharingInEnglish } from "./en-sharing";
import { workspacesInEnglish } from "./en-workspaces";

type Words<Key extends string> = Record<Key, string>;

const KIND_NAMES: Record<Kind, { tab: string; noun: string; create: string }> = {
  skills: { tab: "Skills", noun: "skill", create: "New skill" },
  commands: { tab: "Commands", noun: "command", create: "New command" },
  personas: { tab: "Personas", noun: "persona", create: "New persona" },
  mcp: { tab: "MCP", noun: "MCP server", create: "Add server" },
  lsp: { tab: "LSP", noun: "LSP server", create: "Add server" },
  hooks: { tab: "Hooks", noun: "hook", create: "New hook" },
};

export const en = {
  locale: "en",
  problem: ({ message, hint }: Problem) => ({ message, hint }),
  /** Translates one of the daemon's phrases. Undefined means that its English is to be shown. */
  phrase: (_phrase: Phrased): string | undefined => undefined,
  list: (items: string[]) => items.join(", "),

  views: { library: "Library", workspaces: "Workspaces", activity: "Activity", settings: "Settings" },
  tabs: { market: "Market", ...perKind((kind) => KIND_NAMES[kind].tab) },
  countOf: (kind: Kind, count: number) => counted(count, KIND_NAMES[kind].noun),
  tokens: (amount: string) => `≈${amount} tokens`,
  owners: { user: "User", suite: "Suite", project: "Project", harness: "Harness" },
  statuses: {
    on: "On",
    "on-demand": "On demand",
    manual: "On, by name only",
    off: "Off",
    "suite-off": "Its suite is off",
    "file-off": "Off in its own file",
    invalid: "Has a problem",
    shadowed: "Shadowed",
    unapproved: "Waiting for your approval",
    untrusted: "Workspace not trusted",
    "left-out": "Left out here",
    "suite-left-out": "Its suite is left out",
  } satisfies Words<Status>,

  cancel: "Cancel",
  close: "Close",
  dismiss: "Dismiss",
  refresh: "Refresh",
  undo: "Undo",
  save: "Save",
  edit: "Edit",
  editOf: (name: string) => `Edit ${name}`,
  copy: "Copy",
  duplicate: "Duplicate",
  delete: "Delete",
  review: "Review",
  run: "Run",
  test: "Test",
  search: "Search",
  name: "Name",
  input: "Input",
  view: "View",
  notations: { form: "Form", json: "JSON" },
  notJson: "This is not valid JSON.",
  more: (count: number) => `Show more (${count} left)`,
  all: "All",
  filter: "Filter",
  layout: "Layout",
  layouts: { grid: "Grid", list: "List" },
  switchOf: (name: string) => `Use ${name}`,
  select: (name: string) => `Select ${name}`,
  selected: (count: number) => `${count} selected`,
  selectAll: (count: number) => `Select all ${count}`,
  switchOn: "Switch on",
  switchOff: "Switch off",
  clear: "Clear",
  none: "There are none.",
  noMatch: "Nothing matches.",
  clearFilters: "Clear search and filters",
  gone: "This no longer exists.",
  discardTitle: "Discard what you typed?",
  discard: "Discard",
  keepEditing: "Keep editing",

  harness: {
    connected: "Harness connected",
    absent: "No harness connected",
    link: "Link a harness",
  },
  lost: "The connection to dsh-loadout is lost. Trying again…",
  lockedTitle: "This page needs a fresh address",
  lockedAlone: "Run this command and open the address that it prints. Each address works once.",
  lockedInHarness: "Open the address that this command printed, the one that ends in a token. Once is enough.",
  restore: "Restore the last good state",

  waiting: {
    loading: "Loading…",
    working: "Working…",
    overdue: "This is taking long. A local service may not be answering.",
    tips: [
      "You can undo a change from Activity.",
      "Press / to search.",
      "A skill that is on costs tokens in every request.",
      "Refreshing a source never changes an installed suite.",
    ],
  },
  unanswered: { message: "It timed out.", hint: "A local service may not be answering. Try again." },
  timeout: { message: "It timed out.", hint: "See in Activity whether it went through, then try again." },
  unreachable: { message: "dsh-loadout is not answering.", hint: "Start it with `dsh-loadout serve`." },
  effects: EFFECTS as Words<keyof typeof EFFECTS>,
  reread: "Your folders were read again.",

  action: (action: OperationRow["action"]): string => ACTIONS[action].words,
  oldAndNew: (names: string[]) => names.join(" to "),
  andMore: (count: number) => ` and ${count} more`,
  phases: {
    running: "Running",
    done: "Done",
    failed: "Failed",
    cancelled: "Cancelled",
    undone: "Undone",
  } satisfies Words<OperationRow["phase"]>,
  steps: {
    connecting: "Connecting",
    receiving: "Receiving objects",
    downloading: "Downloading",
    unpacking: "Unpacking",
    reading: "Reading suites",
    copying: "Copying suites",
  } satisfies Words<Progress["step"]>,

  market: marketInEnglish,

  resources: {
    search: (kind: string) => `Search ${kind}`,
    plurals: perKind((kind) => `${KIND_NAMES[kind].noun}s`),
    create: perKind((kind) => KIND_NAMES[kind].create),
    empty: (kind: string) => `No ${kind} yet`,
    emptyHint: (place: string) => `Install a suite that has some, or write your own in ${place}.`,
    openMarket: "Open the Market",

    state: "State",
    from: "From",
    file: "File",
  },

  authoring: authoringInEnglish,
  servers: serversInEnglish,
  sharing: sharingInEnglish,
  budget: budgetInEnglish,
  workspaces: workspacesInEnglish,

  activity: {
    empty: "Nothing has been changed yet",
    emptyHint: "Every change is listed here, and can be undone.",
    when: "When",
  },

  settings: settingsInEnglish,
};

export type Strings = typeof en;
