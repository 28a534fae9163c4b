/** Holds the texts that we show in the harness's page, in each language. */

const en = {
  title: "Extensions",
  open: "Capabilities",
  capabilities: "Workspace capabilities",
  preset: "Extension preset",
  scope: "Workspace scope",
  broken: "Scope file",
  notSaved: "Not saved",
  close: "Close",
  notices: "Notices from extensions",
  dismiss: "Dismiss",
  dismissAll: "Dismiss all",
  restore: "Edit message",
};
const zh: typeof en = {
  title: "扩展",
  open: "能力",
  capabilities: "工作区能力",
  preset: "扩展预设",
  scope: "工作区范围",
  broken: "范围文件",
  notSaved: "未保存",
  close: "关闭",
  notices: "来自扩展的通知",
  dismiss: "忽略",
  dismissAll: "全部忽略",
  restore: "编辑消息",
};

export const STRINGS = { en, zh };

export type Translate = (key: keyof typeof en) => string;
