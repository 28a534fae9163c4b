/**
 * The daemon's own English that travels in a problem's facts, in Chinese. `{name}` stands for any text.
 * What a library, a server or the system said is not here, and stays as it was said.
 */
import type { Fault } from "../wire/schema";

/** By the name of the fact. */
export const PHRASES: Record<string, Record<string, string>> = {
  expected: {
    string: "字符串",
    number: "数字",
    boolean: "布尔值",
    object: "对象",
    array: "数组",
    stdio: " stdio",
    "positive integer": "正整数",
    "array of strings": "字符串数组",
    "object of strings": "值为字符串的对象",
    "regular expression": "正则表达式",
    "HTTPS address with a path": "带路径的 HTTPS 地址",
  },
  limit: {
    "{count} characters in a matcher": "匹配器最多 {count} 个字符",
    "{count} characters repeated by aliases": "别名最多重复 {count} 个字符",
    "{count} characters parsed in a repair": "一次修复最多解析 {count} 个字符",
    "{size} KiB of YAML": "YAML 最大 {size} KiB",
    "{count} YAML values": "{count} 个 YAML 值",
    "{count} versions": "{count} 个版本",
    "{size} for its list of entries": "条目列表最大 {size}",
    "{count} files": "{count} 个文件",
    "{count} entries": "{count} 个条目",
    "{size} a message": "每条消息 {size}",
    "{size} unpacked": "解压后 {size}",
  },
  rule: {
    "it has exactly “mcpServers” and the “$schema” {schema}": "只能包含“mcpServers”和值为 {schema} 的“$schema”",
    "“type” is stdio, streamable-http or sse": "“type”须为 stdio、streamable-http 或 sse",
    "there is no field “{field}”": "不能有“{field}”字段",
    "“command” is a bare name or a ./path in the suite": "“command”须为程序名，或套件内以 ./ 开头的路径",
    "“env” does not set PLUGIN_ROOT or PLUGIN_DATA": "“env”不能设置 PLUGIN_ROOT 或 PLUGIN_DATA",
    "“cwd” is in the suite's own folders": "“cwd”须位于套件自己的文件夹内",
    "“url” is an address": "“url”须为有效的地址",
    "“url” is HTTPS, with no user and no fragment": "“url”须为 HTTPS，且不含用户名和片段",
    "a header is named once": "请求头不能重名",
  },
  feature: { "SSE transport": "SSE 传输", "process per workspace": "为每个工作区单独启动进程" },
  choices: { none: "无" },
  twice: {
    "its suites' skills, commands, personas, hooks and servers, and the servers in ~/.agents/mcp.json":
      "其套件的技能、命令、角色、钩子和服务器，以及 ~/.agents/mcp.json 中的服务器",
    "the /mcp command and the probe tool": "/mcp 命令和探测工具",
    "each workspace's scope and its button in the composer": "各工作区的范围及其在输入框中的按钮",
    "each workspace's defaults rule": "各工作区的默认值规则",
  },
  reason: {
    "it is empty": "文件为空",
    "it cannot be edited safely": "无法安全地修改它",
    "Not a regular file": "不是普通文件",
    "Give its full path": "请给出完整路径",
    "{said} (found U+{character})": "{said}（此处是 U+{character}）",
    "an entry has a name that no file can have": "某个条目的名称不能用作文件名",
    "more than {count} redirects": "重定向超过了 {count} 次。",
    "no answer for {seconds} seconds": "{seconds} 秒内没有响应。",
    "the registry has no version “{version}”": "仓库中没有版本“{version}”",
    "only an archive has a SHA-256": "只有压缩包才有 SHA-256",
    "choose one of {choices}": "请从 {choices} 中选择一个",
    "it has a null character": "其中含有空字符",
    "{key} is no server of its suites": "{key} 不是其套件中的服务器",
    "this server does not use OAuth.": "此服务器不使用 OAuth。",
    "its sign-in page is not HTTPS.": "它的登录页面不是 HTTPS。",
    "{said} Tried {addresses}.": "{said} 已尝试：{addresses}。",
    "it does not speak the language server protocol.": "它不支持语言服务器协议。",
    "no harness is connected": "没有已连接的 Harness",
    "its answer was not a translation": "它的回答不是译文",
    "It has no list. An empty one is written [].": "其中没有列表。空列表应写作 []。",
    "Line {line} has an unknown tag.": "第 {line} 行有未知的标签。",
    "The mapping at line {line} has a key twice.": "第 {line} 行的映射有重复的键。",
    "The item at line {line} is not a mapping.": "第 {line} 行的条目不是映射。",
  },
};

/** Problems of a file, whose whole sentence can be the reason for another problem. */
export const QUOTED: Record<string, Fault> = {
  "It cannot be read: {reason}.": "unreadable",
  "It is not UTF-8 text.": "not-text",
  "It is past the limit of {limit}.": "too-large",
  "It is nested more than {limit} levels deep.": "too-deep",
  "It cannot be parsed at line {line}: {reason}.": "bad-syntax",
  "“{field}” must be of type {expected}.": "bad-field",
  "“{field}” is missing or empty.": "missing-field",
  "The path “{path}” leads outside its folder.": "path-escapes",
  "“{mode}” is not a mode.": "bad-mode",
  "It is not a list that a row can safely be changed in.": "not-a-patch",
};

export const SLOT = /\{(\w+)\}/g;

export function translateFact(name: string, fact: string, wording: Record<Fault, string[]>): string {
  const quoted = Object.entries(name === "reason" ? QUOTED : {}).map(([english, code]) => [english, wording[code][0]]);
  for (const [english = "", chinese = ""] of [...quoted, ...Object.entries(PHRASES[name] ?? {})]) {
    const pattern = english.replace(/[$()+.[\]]/g, "\\$&").replace(SLOT, "(?<$1>.+?)");
    const match = fact.match(new RegExp(`^${pattern}$`, "s"));
    if (match) return chinese.replace(SLOT, (_, slot) => translateFact(slot, match.groups?.[slot] ?? "", wording));
  }
  return fact;
}
