/** Translates the daemon's problems: the sentence, then the next step. `{name}` is one of the problem's facts. */
import { signal } from "@preact/signals";
import type { Fault, Phrased, Problem } from "../wire/schema";

const WORDING: Record<Fault, [string, string]> = {
  unreadable: ["无法读取：{reason}。", "请确认它存在且你有读取权限。"],
  unwritable: ["无法写入：{reason}。", "请检查权限和剩余空间。"],
  "not-text": ["不是 UTF-8 文本。", "请以 UTF-8 编码保存。"],
  "too-large": ["超出了上限：{limit}。", "请将它缩小。"],
  "too-deep": ["嵌套超过了 {limit} 层。", "请减少嵌套。"],
  "bad-syntax": ["第 {line} 行无法解析：{reason}。", "请修正该行。"],
  "bad-field": ["“{field}”的类型必须是{expected}。", "请修正该字段。"],
  "missing-field": ["“{field}”缺失或为空。", "请补上该字段。"],
  unclosed: ["它的 frontmatter 没有写在两行 --- 之间。", "请在其上方和下方各写一行。"],
  misnamed: ["它的文件名不是 {name}，因此不会被读取。", "请重命名。"],
  "file-changed": ["它在此期间被其他程序改动了。", "请先查看，再重试。"],
  "file-locked": ["另一个程序正在写入它。", "请稍后重试。"],
  "path-escapes": ["路径“{path}”指向了所在文件夹之外。", "请联系作者将它放回文件夹内。"],
  "path-missing": ["路径“{path}”不存在。", "请联系作者修正或删除它。"],
  "unknown-entry": ["该条目的来源类型未知：{kind}。", "请告知其作者。"],
  "command-entry": ["它需要运行“{command}”来获取文件。", "我们不会这样做，请改为添加文件夹。"],
  "local-entry": ["来自别处的目录指向了本机上的位置。", "请自行将其添加为来源。"],
  ignored: ["未读取“{field}”。", "套件的其余部分不受影响。"],
  "off-specification": ["不符合套件格式的要求：{rule}。", "请告知其作者。"],
  "option-needed": ["它需要“{title}”。", "请填写；在命令行中使用 --option {key}=VALUE。"],
  "no-update": ["没有可用的更新。", "请刷新其来源以检查更新。"],
  "no-earlier-copy": ["它未曾更新，因此没有更早的副本。", "无需操作。"],
  "needs-program": ["它要运行“{program}”，但 PATH 中没有。", "请先安装。"],
  "literal-secret": ["其中明文写有密钥。", "请弄清它属于谁。"],
  "hidden-text": ["其中有不可见的字符：{characters}。", "模型会读到它们。"],
  "piped-download": ["它会运行下载来的内容：{line}", "这些代码无法事先审查。"],
  "wrong-digest": ["应为 {expected}，实为 {actual}。", "请检查地址和摘要。"],
  "no-registry": ["没有配置 npm 仓库。", "请安装 npm，或设置 npm_config_registry。"],
  "no-suites": ["其中没有套件，也没有技能。", "请选择一个市场、一个套件或一个技能文件夹。"],
  "bad-name": ["“{name}”无法用作名称。", "请使用拉丁字母、数字和连字符。"],
  "repeated-key": ["“{field}”出现了不止一次，且取值不同。", "请只保留一个。在此之前只读取最后一个。"],
  misplaced: ["“{field}”不在“{parent}”之内，因此不会被读取。", "请将它移入其中。"],
  "never-met": ["它永远不会运行：“if”针对的是工具调用，而 {event} 没有工具调用。", "请删除“if”。"],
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
  "source-changed": ["在你查看之后，它发生了变化。", "请重新查看。"],
  "not-found": ["没有名为“{name}”的项。", "请对照列表检查拼写。"],
  ambiguous: ["“{name}”对应多个项。", "请指定其中一个：{choices}。"],
  "not-installed": ["套件“{name}”尚未安装。", "请先安装。"],
  "not-yours": ["它不是你自己的资源。", "请创建你自己的副本。"],
  "other-name": ["其前置元数据中的名称是“{name}”。", "请让两处名称一致。"],
  "not-yaml": ["第 {line} 行不是有效的 YAML：{reason}。", "单独使用 Harness 时它会被丢弃，请给该值加上引号。"],
  "no-such-event": ["Harness 没有与“{event}”对应的事件。", "此钩子不会运行。"],
  "hook-type": ["只运行命令类型的钩子，而它的类型是“{type}”。", "此钩子不会运行。"],
  "no-language-server": ["没有语言服务器处理此文件。", "支持的扩展名：{choices}。"],
  "lsp-lacks": ["此语言服务器不支持 {operation}。", "请换一种操作。"],
  "nothing-to-undo": ["没有可撤销的操作。", "请在历史记录中查看可撤销的操作。"],
  "undo-conflict": ["“{name}”在该操作之后又发生了变化。", "请先撤销后来的更改。"],
  cancelled: ["操作已取消。", "没有任何改动。"],
  interrupted: ["后台进程在操作完成前退出了。", "没有任何改动，请重试。"],
  "state-damaged": ["状态文件已损坏，因此拒绝更改：{reason}", "请修正它，或用 `dsh-loadout restore` 恢复。"],
  "state-too-new": ["状态文件的格式版本为 {format}，来自更新的版本。", "请升级 dsh-loadout。"],
  "no-good-state": ["没有记录过完好的状态。", "请修正该文件，或将它移走。"],
  "history-lost": ["历史记录已损坏，已另行保存。", "其他内容没有丢失。"],
  "not-a-patch": ["它不是可以安全修改的列表。", "请将它改为单个 YAML 列表。"],
  "cannot-run": ["因 {place} 而无法启动：{reason}。", "请检查命令及其工作目录。"],
  "bad-url": ["“{field}”不是 http:// 或 https:// 地址。", "请填写完整的地址。"],
  "bad-entry": ["“{field}”中的“{name}”无法原样发送。", "请去掉其中的换行和多余符号。"],
  "unknown-field": ["套件的服务器不支持“{field}”。", "请删除该字段。"],
  "name-taken": ["已有名为“{name}”的服务器。", "请换一个名称。"],
  "mask-edited": ["“{field}”中的 [redacted] 没有对应的已存密钥。", "请重新输入完整的值。"],
  "mount-taken": ["名称“{name}”已被 {winner} 挂载。", "请重命名或移除其中一个。"],
  "guard-held": ["守卫 {name} 的声明已与你批准的不同。已批准的版本仍然生效。", "如要接受这一变化，请{step}。"],
  "guard-asks": ["守卫 {name} 在你批准之后已有变化，无法运行，因此改为询问你。", "请撤销这一变化，或{step}。"],
  "guard-ends": ["这会停用守卫 {name}，它运行的是：{command}", "只有在你自己修改或删除了它时才继续。"],
  "guard-incomplete": ["无法读取该守卫的文件，其中的密钥也没有留存副本，因此改为询问你。", "请修正该文件。"],
  "hooks-unknown": ["无法读取该文件，也不知道其中有哪些钩子，因此可能缺少守卫。", "请修正该文件。"],
  "trust-inherited": ["这个 git 工作树沿用 {folder} 的信任。", "请停止信任那个项目。"],
  unapproved: ["它运行的内容在你批准之后已有变化。", "请查看其声明并批准。"],
  "harness-owned": ["此服务器归 Harness 所有。", "请在 Harness 中更改它的配置行，或在这里接管。"],
  "suite-owned": ["此服务器由套件声明。", "请停用它，或卸载该套件。"],
  "backend-lacks": ["Harness 自带的客户端不支持：{feature}。", "请改由 dsh-loadout 连接。"],
  "has-expression": ["它的配置行用 JavaScript 计算“{field}”。", "请手动添加该服务器。"],
  "relative-row": [
    "它的路径“{path}”相对于 Harness 的工作目录，而当前没有运行中的 Harness 可以告知该目录。",
    "请先启动 Harness，或为该行写出完整路径。",
  ],
  "row-unseen": ["它的配置行位于某个插件包或 --patch 文件中。", "请在那里更改。这里只能停用它。"],
  "writes-forbidden": ["设置禁止更改 Harness 的配置行。", "请自行复制该片段。"],
  "not-loaded": [
    "已保存，但 {seconds} 秒后 Harness 仍未加载。",
    "请重启 Harness 或撤销。也可能是 --patch 覆盖了该行。",
  ],
  "missing-secret": ["它需要 {names}，但尚未设置。", "请设置：`dsh-loadout secret set {first}`。"],
  crashed: ["启动时退出，退出码为 {code}。", "请查看其输出，排除原因后重试。"],
  exited: ["运行中退出，退出码为 {code}。", "请查看其输出。下次调用时会重新启动。"],
  refused: ["{host} 上没有程序在监听。", "请启动该服务器，或更正地址。"],
  "no-such-host": ["无法解析域名 {host}。", "请检查拼写和网络连接。"],
  "tls-failed": ["无法与 {host} 建立可信的安全连接。", "请检查它的证书。"],
  "timed-out": ["在 {seconds} 秒内没有响应。", "请重试，或延长超时时间。"],
  "sign-in-needed": ["它要求你登录。", "请在详情中登录，或使用 `mcp login`。"],
  "sign-in-failed": ["登录失败：{reason}", "请重试，或配置客户端 ID 或令牌。"],
  "http-401": ["它拒绝了所提供的凭据（HTTP 401）。", "请更换发送给它的令牌。"],
  "http-403": ["它禁止此访问（HTTP 403）。", "请检查账号或令牌的权限。"],
  "http-404": ["该路径上没有服务器（HTTP 404）。", "请检查地址，很多地址以 /mcp 或 /sse 结尾。"],
  "http-429": ["它正在限制请求（HTTP 429）。", "请稍后重试。"],
  "http-failed": ["它返回了 HTTP {status}。", "请稍后重试，或告知其维护者。"],
  "wrong-transport": ["它有响应，但不是基于 {transport} 的 MCP。", "请检查传输方式和地址。"],
  "other-transport": ["它实际使用 {transport}，与声明不符。", "请将类型改为该值。"],
  noise: ["它向 stdout 写入了其他文本：{line}", "请让它把日志写到 stderr。"],
  "only-noise": ["它向 stdout 写入的不是 MCP 消息：{line}", "请以 stdio 模式启动它。"],
  "connection-lost": ["连接已断开。", "下次调用时会重新连接。"],
  "server-failed": ["出错了：{reason}", "请查看详情，排除原因后重试。"],
  "bad-tool": ["有 {count} 个工具无法使用，已略过。", "请告知其作者。"],
  "endless-list": ["它的列表没有尽头，已停止读取。", "请告知其作者。"],
  "too-many-tools": ["它提供的工具超过 {limit} 个。", "请让它少提供一些。"],
  "call-failed": ["服务器拒绝了请求：{reason}", "请检查参数。"],
  "no-such-server": ["没有名为“{name}”的服务器。", "现有的服务器：{choices}。"],
  "tool-denied": ["工具“{name}”已停用。", "请在服务器详情中允许它。"],
  "server-off": ["服务器“{name}”已停用。", "请先启用。"],
  unconfirmed: ["“{name}”可能会做出更改。", "请确认后再次发送。"],
  "wrong-server": ["这里针对的是“{name}”，而“server”指向了另一个。", "请去掉“server”。"],
  "no-such-folder": ["“{path}”不是文件夹。", "请给出一个已存在文件夹的完整路径。"],
  "bad-mode": ["“{mode}”不是有效的模式。", "请将“mode”设为 default、whitelist 或 blacklist。"],
  misspelt: ["“{field}”不会被读取，它看起来像“{meant}”。", "请更正拼写。"],
  "not-a-name": ["“{field}”中有一项不是普通的名称。", "请写出每个完整的名称，不要使用 *。"],
  conflicting: ["“{field}”出现了不止一次，且取值不同。", "请只保留一个。"],
  "no-list": ["它的黑名单没有列出任何内容，而“{field}”不会被读取。", "请在“skills”或“mcps”中列出名称。"],
  "scope-stale": ["仍沿用它上一次有效的内容。{reason}", "请修正或删除该文件。"],
  "scope-shut": ["此处的会话得不到它所管理的任何资源。{reason}", "请修正或删除该文件。"],
  untrusted: ["它来自你尚未信任的工作区。", "请查看并信任该工作区。"],
  "needs-trust": ["它会运行项目中的代码，而你尚未信任 {workspace}。", "请信任该工作区，或写出你所指程序的完整路径。"],
  "needs-workspace": [
    "它会运行项目中的代码，因此只在受信任的工作区中、在沙箱内启动。",
    "请在那里开始会话，或在那里运行 `dsh-loadout mcp probe`。",
  ],
  "no-sandbox": ["它会运行项目中的文件，但无法为它建立沙箱：{reason}", "请修复 Harness 的沙箱，或允许它在沙箱外运行。"],
  "sandbox-needs-harness": [
    "它会运行项目中的文件，因此需要正在运行的 Harness 提供沙箱。",
    "请启动 Harness，或允许它在沙箱外运行。",
  ],
  "project-owned": ["此服务器由项目声明。", "请编辑项目自己的文件。"],
  "no-such-preset": ["Harness 没有名为“{name}”的预设。", "现有的预设：{choices}。"],
  "preset-failed": ["无法应用“{name}”：{reason}。", "请选择其他预设。"],
  "full-access": ["此处的新会话将不受沙箱限制，且从不询问。", "请确认后再次发送。"],
  "sessions-lost": ["它已损坏，已移至一旁。", "恢复的会话会重新锁定范围，请重新选择其预设。"],
  "not-deferrable": ["“{name}”无法按需加载。", "只有模型可用的技能和角色，以及由我们连接的服务器可以按需加载。"],
  "not-on-demand": ["没有名为“{name}”的按需项。", "请使用 loadout_find 给出的名称。"],
  "wrong-arguments": ["参数不符合要求：{reason}。", "请重新发送。"],
  "needs-extra": ["它需要尚未安装的软件包。", "请安装 `{extra}` 附加依赖。"],
  "usage-lost": ["使用统计已损坏，已移至一旁。", "统计将重新开始。"],
  "no-equivalent": ["“{field}”在这里没有对应项，已略过。", "请确认没有它也能正常工作。"],
  "one-project": ["它原本只用于 {project}，因此导入后处于停用状态。", "如果所有工作区都可以使用，请启用它。"],
  "bad-shape": ["某个条目不符合该工具的格式：{reason}。", "请修正，或手动添加。"],
  "edited-copy": ["已安装的副本被修改过，其他人无法获得相同内容。", "请重新安装。"],
  "secret-address": ["其地址包含密钥，无法共享。", "请改用不含密钥的地址。"],
  "no-servers": ["其中没有声明 MCP 服务器。", "请提供某个客户端或某个服务器的配置。"],
  "no-pasted-server": ["其中没有带命令或 URL 的服务器。", "请粘贴完整的声明。"],
  "still-active": ["插件 {plugin} 仍在启用，因此以下内容会重复：{twice}。", "请将它从 Harness 中移除。"],
  "wide-rule": ["此处的新会话将不受沙箱限制，且从不询问。", "除非确有此意，否则请不要导入。"],
  "no-lock": ["没有这个文件。", "请用 `dsh-loadout lock` 生成。"],
  "bad-lock": ["此版本无法读取该锁定文件：{reason}。", "请升级，或重新生成。"],
  "lock-mismatch": ["其内容与锁定文件不符，因此未安装任何内容。", "请查明原因后重新锁定。"],
  "not-shared": ["队友无法通过此文件获得 {names}。", "请将其放到所有人都能访问的来源或项目中。"],
  "servers-left-out": ["未包含你的这些服务器：{names}。", "如需共享，请运行 `dsh-loadout lock --with NAME`。"],
  unlinked: ["桥接插件未关联，也没有已连接的 Harness。", "请运行 `dsh-loadout link`，或用 `dsh-loadout up` 启动。"],
  "stops-boot": ["Harness 无法使用此文件启动：{reason}", "请修正，或运行 `dsh-loadout doctor --repair`。"],
  "idle-operation": ["其中的“{name}”操作会被 Harness 忽略。", "请改写为按 id 覆盖。"],
  "stale-rule": ["此工作区已不存在，其规则不再生效。", "请移动或清除该规则。"],
  "translation-off": ["翻译功能未开启。", "请在设置中开启。"],
  "no-model": ["无法请求 Harness 的模型：{reason}。", "请启动一个模型可用的 Harness。"],
  "foreign-request": ["来自其他 {header} 的请求会被拒绝。", "请使用命令输出的地址。"],
  unauthorized: ["没有提供有效的令牌。", "请用 `dsh-loadout token` 获取。"],
  "not-json": ["请求体必须是 JSON。", "请发送 Content-Type: application/json。"],
  "bad-request": ["请求无效：{reason}。", "请修正后重新发送。"],
  internal: ["发生了意外错误：{reason}。", "详情见后台进程的日志。"],
  "port-taken": ["无法使用端口 {port}：{reason}。", "请换一个端口，或不指定端口。"],
  "daemon-down": ["后台进程没有响应：{reason}。", "请运行 `dsh-loadout serve` 查看原因。"],
  "no-harness": ["找不到 {version} 版本的 Harness。", "请将 `dsh` 加入 PATH，或安装 `harness` 附加依赖。"],
  "unsupported-harness": [
    "桥接插件无法在 dsh {version} 中加载，其会话不会获得扩展、范围或钩子。",
    "请使用 dsh {supported}。安装 `harness` 附加依赖后，`dsh-loadout up` 会启动它。",
  ],
  "needs-approval": ["此操作需要你的确认，但当前没有终端。", "请加上 --yes。"],
};

const phraseTable = signal<typeof import("./zh-facts")>();

/** Fills a template's slots. Where the template ends the sentence, a fact's own full stop is dropped. */
const filled = (template: string, fact: (name: string) => string | undefined) =>
  template.replace(/\{(\w+)\}/g, (_, name) => fact(name) ?? "").replace("。。", "。");

/**
 * Translates a phrase. The phrases' script is fetched when the first one is shown.
 * Until then, if it cannot come, and for a code from a newer daemon, the result is undefined.
 */
export function phraseInChinese({ code, facts }: Phrased): string | undefined {
  if (!phraseTable.value) {
    import("./zh-facts").then(
      (loaded) => {
        phraseTable.value = loaded;
      },
      () => {},
    );
  }
  const template = phraseTable.value?.PHRASES[code];
  return template && filled(template, (name) => facts[name]);
}

/** Translates a problem. What a library, a server or the system said has no code, and stays as it was said. */
export function problemInChinese(problem: Problem): { message: string; hint: string } {
  const { code, facts, phrases, cause, message, hint } = problem;
  function fact(name: string): string | undefined {
    if (cause && name === "reason") return problemInChinese(cause).message;
    const phrase = phrases?.[name];
    return (phrase && phraseInChinese(phrase)) ?? facts[name];
  }
  // A daemon that is newer than this page may know more codes.
  const wording: [string, string] | undefined = WORDING[code];
  return wording ? { message: filled(wording[0], fact), hint: filled(wording[1], fact) } : { message, hint };
}
