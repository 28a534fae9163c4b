/** Words the preview of a shared file. It loads with the preview, so the first view does not pay for it. */
import { t } from ".";

const english = {
  rule: "Whatever could be a secret is written as a variable. Mark a value plain to write the value itself.",
  choices: "What to share",
  written: "What will be written",
  none: "You have no servers to share.",
  include: (name: string) => `Include ${name}`,
  leftOut: "Left out",
  options: "Options",
  plain: "Plain",
  plainOf: (variable: string) => `Plain: ${variable}`,
  stored: "Holds a stored secret",
  needs: (names: string) => `Whoever uses it must set: ${names}`,
};

const chinese: typeof english = {
  rule: "可能是密钥的值都会写成变量。将某个值标为明文，即可写入该值本身。",
  choices: "共享的内容",
  written: "将写入的内容",
  none: "你没有可共享的服务器。",
  include: (name) => `包含 ${name}`,
  leftOut: "不包含",
  options: "选项",
  plain: "明文",
  plainOf: (variable) => `明文：${variable}`,
  stored: "含有已存储的密钥",
  needs: (names) => `使用者需要设置：${names}`,
};

export const previewWords = () => (t().locale.startsWith("zh") ? chinese : english);
