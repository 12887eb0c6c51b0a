"""Holds the manual to the product. Arguments: the programs' folder, then a compiler's command.

C++ snippets are compiled, with `y` of the kind that follows "cpp". Commands must be understood by
their programs, and links must lead somewhere. The wrappers' tests run the other snippets."""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).absolute().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GIVEN = """
#include <omicast/io/io.hpp>
#include <omicast/omicast.hpp>
namespace oc = omicast;
namespace io = omicast::io;
extern oc::Features x, new_x, mrna, mirna, clinical, counts;
extern oc::Vector trait, hospital, enrolled;
extern oc::Names measured_genes, module_genes;
extern oc::Run run;
extern oc::Blup recipe;
"""


def blocks(language: str) -> list[tuple[Path, str, str]]:
    pattern = re.compile(rf"^```{language} ?(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page, *found) for page in PAGES for found in pattern.findall(page.read_text())]


def check_cpp(compiler: list[str]) -> None:
    includes = [GIVEN]
    bodies: list[str] = []
    examples = [" ".join(path.read_text().split()) for path in ROOT.glob("examples/*.cpp")]
    for page, outcome, code in blocks("cpp"):
        if "int main" in code:
            assert any(" ".join(code.split()) in own for own in examples), (
                f"{page}: no such example"
            )
        elif "omicast/mpi" not in code or "-DOMICAST_MPI" in compiler:
            includes += re.findall("#include.*", code)
            body = re.sub("#include.*", "", code)
            kind = outcome.title() or "Continuous"
            bodies.append(
                f'void snippet{len(bodies)}(oc::{kind} y) {{{{\n#line 1 "{page}"\n{body}}}}}'
            )
    source = "\n".join(includes + bodies)
    command = [*compiler, "-std=c++20", "-fsyntax-only", "-w", "-x", "c++", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def check_commands(programs: Path) -> None:
    for page, _, code in blocks("sh"):
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line.removeprefix("srun --mpi=pmix"), comments=True)
            if not words or words[0] == "./run":
                continue
            with tempfile.TemporaryDirectory() as empty:
                command = [str(programs / Path(words[0]).name), *words[1:]]
                ended = subprocess.run(
                    command, cwd=empty, capture_output=True, text=True, check=False
                )
            # It must get as far as missing a file.
            assert re.search("No such file|does not exist", ended.stderr), f"{page}: {ended.stderr}"


def check_links() -> None:
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: no {file}"
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]
            assert not anchor or anchor in anchors, f"{page}: no {file}#{anchor}"


if __name__ == "__main__":
    check_commands(Path(sys.argv[1]).absolute())
    check_cpp(sys.argv[2:])
    check_links()
