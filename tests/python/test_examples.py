import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


EXAMPLES = {
    "neural_texture": "--steps 40",
    "shape_from_depth": "--steps 40",
    "gaussians": "--steps 40",
    "materials": "--steps 16 --samples 1",
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_lowers_its_loss_and_draws(name: str, tmp_path: Path) -> None:
    script = ROOT / f"tools/examples/{name}.py"
    command = [sys.executable, script, *EXAMPLES[name].split(), "--output", tmp_path / "fit.png"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    first, last = map(float, re.findall(r"loss (\S+)", printed))
    assert last < first / 2
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)


@pytest.mark.parametrize("page", ["python", "pytorch", "jax", "arrays", "tensors", "tutorial"])
def test_the_manual_runs(page: str, tmp_path: Path) -> None:
    if page == "jax":
        pytest.importorskip("jax")
    for shader, its_page in (("brdf", "python"), ("images", "tensors"), ("curve", "tutorial")):
        (tmp_path / f"{shader}.slang").write_text(blocks(its_page, "hlsl")[-1])
    script = "\n".join(blocks(page, "python"))
    assert "assert" in script
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
