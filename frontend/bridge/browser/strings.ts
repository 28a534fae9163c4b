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
};

export const STRINGS = { en, zh };

export type Translate = (key: keyof typeof en) => string;
