import type { Strings } from "./en";

export const budgetInChinese: Strings["budget"] = {
  onDemand: "按需",
  onDemandOf: (name) => `按需加载 ${name}`,
  onDemandNote: "它不随请求发送，模型在需要时自行查找。",
  everywhere: "全局按需",
  allOnDemand: "全部按需",
  index: "按需索引",
  usage: "使用情况",
  never: "从未使用",
  used: (when) => `${when}用过`,
  uses: (count, when) => `${count} 次，最近一次：${when}`,
  calls: (failed, milliseconds) => `失败率 ${failed}，平均 ${milliseconds} 毫秒`,
  fit: "适配预算",
  budget: "每次请求的 token 上限",
  notCount: "请输入整数。",
  result: (before, after, count) => `再将 ${count} 项改为按需，可从 ${before} 降至 ${after}。`,
  least: "这已是最低值。如需更低，请停用一些资源。",
  fits: "已在预算之内。",
  noGain: "在此改为按需不会节省开销。",
  fitNote: "使用最少、开销最大的优先。此操作可以撤销。",
  apply: "应用",
};
