/** Words the choice between secret and plain, in both languages. The first view does not load this. */
import { t } from ".";

const en = {
  title: "Values",
  choices: { secret: "Secret", plain: "Plain" },
  choiceOf: (name: string) => `What ${name} is`,
  likely: "Looks like a secret",
  others: (count: number) => `Other values: ${count}`,
  note: `A secret moves to the store and leaves \${NAME}. A plain value is shown, and may be shared. Any other stays as written.`,
  plainNote: "A plain value is shown, and may be shared.",
  typedNote: "Test uses what you type here, and Save stores it. It is never shown again.",
  standIns: (names: string) =>
    `Write keeps the masked values. A copy reads them from variables, which the harness must be started with: ${names}.`,
  hooksGet: "Its hooks get these secrets",
};

const zh: typeof en = {
  title: "值",
  choices: { secret: "密钥", plain: "明文" },
  choiceOf: (name) => `${name} 的类别`,
  likely: "疑似密钥",
  others: (count) => `其他值：${count} 个`,
  note: `密钥会移入密钥库，原处留下 \${NAME}。明文会照常显示，也可被分享。未选择的值保持原样。`,
  plainNote: "明文会照常显示，也可被分享。",
  typedNote: "测试会使用这里输入的值，保存时将其存入密钥库，之后不再显示。",
  standIns: (names) => `写入时会保留被遮盖的值。复制的片段则从这些环境变量读取，启动 Harness 前需先设置：${names}。`,
  hooksGet: "其钩子会得到这些密钥",
};

export const valueWords = () => (t().locale.startsWith("zh") ? zh : en);
