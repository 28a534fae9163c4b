/** The daemon's problems in Chinese: the sentence, then the next step. `{name}` is one of the problem's facts. */
import type { Fault, Problem } from "../wire/schema";

const WORDING: Record<Fault, [string, string]> = {
  unreadable: ["无法读取：{reason}。", "请确认它存在且你有读取权限。"],
  unwritable: ["无法写入：{reason}。", "请检查权限和剩余空间。"],
  "not-text": ["不是 UTF-8 文本。", "请以 UTF-8 编码保存。"],
  "too-large": ["超出了 {limit} 的上限。", "请将它缩小。"],
  "too-deep": ["嵌套超过了 {limit} 层。", "请减少嵌套。"],
  "bad-syntax": ["第 {line} 行无法解析：{reason}。", "请修正该行。"],
  "bad-field": ["“{field}”的类型必须是 {expected}。", "请修正该字段。"],
  "missing-field": ["“{field}”缺失或为空。", "请补上该字段。"],
  "file-changed": ["它在此期间被其他程序改动了。", "请先查看，再重试。"],
  "file-locked": ["另一个程序正在写入它。", "请稍后重试。"],
  "path-escapes": ["路径“{path}”指向了所在文件夹之外。", "请联系作者将它放回文件夹内。"],
  "path-missing": ["路径“{path}”不存在。", "请联系作者修正或删除它。"],
  "unknown-entry": ["该条目的来源类型未知：{kind}。", "请告知其作者。"],
  "remote-entry": ["此套件位于 {remote}。", "将该位置添加为来源后即可安装。"],
  "no-suites": ["其中没有套件，也没有技能。", "请选择一个市场、一个套件或一个技能文件夹。"],
  "bad-name": ["“{name}”无法用作名称。", "请使用拉丁字母、数字和连字符。"],
  duplicate: ["前面已有一个名为“{name}”的条目。", "请重命名其中一个。"],
  renamed: ["“{name}”已属于 {winner}，因此这一项名为“{alias}”。", "两者都可用，调用这一项请用“{alias}”。"],
  shadowed: ["Harness 使用的是 {winner} 中的“{name}”。", "请重命名其中一个。"],
  "unknown-transport": ["未知的传输方式“{transport}”。", "请使用 stdio、http 或 sse。"],
  "not-watched": ["无法跟踪这里的改动：{reason}。", "编辑后请点击“刷新”。"],
  "bad-location": ["没有这个文件夹或压缩包，它也不是 git 地址。", "请填写完整路径、git 地址或 owner/repo。"],
  "insecure-url": ["压缩包只能通过 HTTPS 下载。", "请使用 https:// 地址。"],
  "bad-archive": ["不是完整的 tar 或 zip 压缩包：{reason}。", "请重新下载。"],
  "download-failed": ["下载失败：{reason}。", "请检查地址和网络连接。"],
  "git-failed": ["git 无法获取：{reason}", "请检查地址、分支和访问权限。"],
  "program-missing": ["在 {path} 中找不到“{program}”。", "请安装它，或将它加入 PATH。"],
  "source-exists": ["来源“{id}”已存在。", "请刷新它，或换一个名称添加。"],
  "source-changed": ["在你查看此套件之后，来源发生了变化。", "请重新查看。"],
  "not-found": ["没有名为“{name}”的项。", "请对照列表检查拼写。"],
  ambiguous: ["“{name}”对应多个项。", "请指定其中一个：{choices}。"],
  "not-installed": ["套件“{name}”尚未安装。", "请先安装。"],
  "not-switchable": ["此类资源仅列出，不会发送给 Harness。", "无需启用或停用。"],
  "nothing-to-undo": ["没有可撤销的操作。", "请在历史记录中查看可撤销的操作。"],
  "undo-conflict": ["“{name}”在该操作之后又发生了变化。", "请先撤销后来的更改。"],
  cancelled: ["操作已取消。", "没有任何改动。"],
  interrupted: ["后台进程在操作完成前退出了。", "没有任何改动，请重试。"],
  "state-damaged": ["状态文件已损坏，因此拒绝更改：{reason}", "请修正它，或用 `dsh-loadout restore` 恢复。"],
  "state-too-new": ["状态文件的格式版本为 {format}，来自更新的版本。", "请升级 dsh-loadout。"],
  "no-good-state": ["没有记录过完好的状态。", "请修正该文件，或将它移走。"],
  "history-lost": ["历史记录已损坏，已另行保存。", "其他内容没有丢失。"],
  "not-a-patch": ["它不是可以安全修改的列表。", "请将它改为单个 YAML 列表。"],
  "foreign-request": ["来自其他 {header} 的请求会被拒绝。", "请使用命令输出的地址。"],
  unauthorized: ["没有提供有效的令牌。", "请用 `dsh-loadout token` 获取。"],
  "not-json": ["请求体必须是 JSON。", "请发送 Content-Type: application/json。"],
  "bad-request": ["请求无效：{reason}。", "请修正后重新发送。"],
  internal: ["发生了意外错误：{reason}。", "详情见后台进程的日志。"],
  "port-taken": ["无法使用端口 {port}：{reason}。", "请换一个端口，或不指定端口。"],
  "daemon-down": ["后台进程没有响应：{reason}。", "请运行 `dsh-loadout serve` 查看原因。"],
  "no-harness": ["找不到 {version} 或更高版本的 Harness。", "请将 `dsh` 加入 PATH，或安装 `harness` 附加依赖。"],
  "needs-approval": ["此操作需要你的确认，但当前没有终端。", "请加上 --yes。"],
};

export function problemInChinese({ code, facts, message, hint }: Problem): { message: string; hint: string } {
  const fill = (text: string) => text.replace(/\{(\w+)\}/g, (_, name) => facts[name] ?? "");
  // A daemon that is newer than this page may know more codes.
  const wording: [string, string] | undefined = WORDING[code];
  return wording ? { message: fill(wording[0]), hint: fill(wording[1]) } : { message, hint };
}
