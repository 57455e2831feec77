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


@pytest.mark.parametrize(("page", "shader"), [("python", "brdf"), ("tensors", "images"), ("tutorial", "curve")])
def test_the_manual_runs(page: str, shader: str, tmp_path: Path) -> None:
    manual = (ROOT / f"docs/{page}.md").read_text()
    (tmp_path / f"{shader}.slang").write_text(re.findall(r"```hlsl\n(.*?)```", manual, re.S)[-1])
    script = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.S))
    assert "assert" in script
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
