"""Runs axe-core in a page or a frame."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
# Only colours differ between the themes, so only they are checked twice.
VIOLATIONS = """async () => {
    const found = [], { dataset } = document.documentElement, before = dataset.scheme;
    const part = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
    for (const [scheme, rules] of [["light", {}], ["dark", { runOnly: ["color-contrast", "link-in-text-block"] }]]) {
        if (window !== parent && scheme !== before) continue;
        dataset.scheme = scheme;
        const { violations } = await axe.run(part, { ...rules, resultTypes: ["violations"], preload: false });
        for (const { id, impact, nodes } of violations)
            if (impact === "serious" || impact === "critical") found.push(`${scheme} ${id}: ${nodes[0].html}`);
    }
    dataset.scheme = before;
    return found;
}"""


def violations_in(body):
    """Returns the serious and critical violations in both themes. A frame is checked only in the harness's theme."""
    if not body.evaluate("() => 'axe' in window"):
        body.evaluate(f"() => {{ {AXE.read_text(encoding='utf-8')} }}")
    return body.evaluate(VIOLATIONS)
