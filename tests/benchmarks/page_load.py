"""How soon a page of 150 formulas can be read on a slow phone, against client-side MathJax.

Run `python -m tests.benchmarks.page_load`. It needs Chromium, and npm to fetch MathJax 3.
"""

import argparse
import shutil
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import yaml

from tests.site import harness

FORMULAS = 150
CPU_SLOWDOWN = 4
NETWORK = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1_600_000 / 8,
    "uploadThroughput": 750_000 / 8,
}

GIVEN = (
    r"Let $A \in \mathbb{R}^{m \times n}$, $S, Z \in \mathbb{R}^{n \times n}$, "
    r"$\mathbf{x} \in \mathbb{R}^n$ and $\mathbf{b} \in \mathbb{R}^m$."
)
# K becomes the formula's number, so that no two are alike.
TEMPLATES = [
    r"\begin{aligned} \|K\mathbf{b} - A\mathbf{x}\|^2"
    r" &= (K\mathbf{b} - A\mathbf{x})^T (K\mathbf{b} - A\mathbf{x}) \\"
    r" &= K^2 \mathbf{b}^T \mathbf{b} - 2 \cdot K \mathbf{b}^T A \mathbf{x}"
    r" + \mathbf{x}^T A^T A \mathbf{x} \end{aligned}",
    r"\nabla_{\mathbf{x}} \frac{\mathbf{x}^T S \mathbf{x}}{K} = \frac{1}{K} (S + S^T) \mathbf{x}",
    r"\operatorname{tr}(K S Z) = K \sum_{i=1}^{n} \sum_{j=1}^{n} S_{ij} Z_{ji}",
]

# The settings that Material's manual gives for MathJax, without its instant-navigation part.
RECIPE_SCRIPT = r"""
window.MathJax = {
  tex: {
    inlineMath: [["\\(", "\\)"]], displayMath: [["\\[", "\\]"]],
    processEscapes: true, processEnvironments: true,
  },
  options: { ignoreHtmlClass: ".*|", processHtmlClass: "arithmatex" },
};
"""
RECIPE = {
    "markdown_extensions": [{"pymdownx.arithmatex": {"generic": True}}],
    "extra_javascript": ["recipe.js", "mathjax/tex-mml-chtml.js"],
}
PLUGIN = {"plugins": ["mdx_checks"]}

# Readable: every display is in the page, the fonts in use are loaded, and a frame has been drawn.
WATCH = """
window.shift = 0;
new PerformanceObserver(list => list.getEntries().forEach(entry => window.shift += entry.value))
  .observe({ type: "layout-shift", buffered: true });
window.readable = (async () => {
  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const displays = () => document.querySelectorAll("mjx-container[display]").length;
  while (document.readyState == "loading" || displays() < FORMULAS) await frame();
  do await frame(); while (document.fonts.status == "loading");
  await frame();
  return performance.now() / 1000;
})();
""".replace("FORMULAS", str(FORMULAS))


def markdown(in_blocks):
    def block(kind, body):
        return f"/// {kind}\n\n{body}\n///" if in_blocks else body

    parts = ["# Formulas", block("given", GIVEN)]
    for number, template in enumerate(islice(cycle(TEMPLATES), FORMULAS), start=2):
        display = f"$$\n{template.replace('K', str(number))}\n$$"
        parts += ["A sentence of prose comes before each formula.", block("identity", display)]
    return "\n\n".join(parts) + "\n"


def build(project, settings, in_blocks=False):
    (project / "docs").mkdir(parents=True)
    (project / "docs/index.md").write_text(markdown(in_blocks), encoding="utf-8")
    common = {"site_name": "Formulas", "theme": {"name": "material", "font": False}, "plugins": []}
    (project / "mkdocs.yml").write_text(yaml.safe_dump(common | settings), encoding="utf-8")
    result = harness.build(project, project / "site")
    if result.returncode:
        raise SystemExit(result.stdout)
    return project / "site"


def build_recipe(project):
    site = build(project, RECIPE)
    (site / "recipe.js").write_text(RECIPE_SCRIPT, encoding="utf-8")
    shutil.copytree(harness.npm_package("mathjax", "3.2.2", project) / "es5", site / "mathjax")
    return site


def visit(browser, url):
    """Seconds until readable, and layout shift, on a first visit."""
    with browser.new_context(**harness.PHONE) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", NETWORK)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        page.goto(url, timeout=120_000)
        seconds = page.evaluate("window.readable")
        page.wait_for_timeout(1000)
        return seconds, page.evaluate("window.shift")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="visits to each page (default 5)")
    runs = parser.parse_args().runs
    with TemporaryDirectory() as temporary:
        host = Path(temporary)
        sites = {
            "Material's recipe, MathJax 3": build_recipe(host / "recipe"),
            "mdx-checks, the same Markdown": build(host / "plain", PLUGIN),
            "mdx-checks, each in a block": build(host / "blocks", PLUGIN, in_blocks=True),
        }
        with harness.serve(host) as origin, harness.chromium() as browser:
            print(f"Chromium {browser.version}, median of {runs} visits, worst layout shift")
            urls = [f"{origin}{site.relative_to(host).as_posix()}/" for site in sites.values()]
            # Taking turns spreads any other load on the machine over all the pages.
            rounds = [[visit(browser, url) for url in urls] for _ in range(runs)]
    baseline = median(visits[0][0] for visits in rounds)
    for name, visits in zip(sites, zip(*rounds, strict=True), strict=True):
        times, shifts = zip(*visits, strict=True)
        seconds = median(times)
        print(f"{name:32}{seconds:6.2f} s{baseline / seconds:6.1f}x   shift {max(shifts):.3f}")


if __name__ == "__main__":
    main()
