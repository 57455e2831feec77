from collections.abc import Iterator
from pathlib import Path

import ombre
import pytest


@pytest.fixture(scope="session")
def device() -> ombre.Device:
    return ombre.Device(validate=True)


@pytest.fixture(scope="session")
def module(device: ombre.Device) -> ombre.Module:
    return ombre.load(Path(__file__).with_name("functions.slang"), device=device)


@pytest.fixture(scope="session")
def effects(device: ombre.Device) -> ombre.Module:
    return ombre.load(Path(__file__).with_name("effects.slang"), device=device)


@pytest.fixture(autouse=True)
def no_validation_message(capfd: pytest.CaptureFixture[str]) -> Iterator[None]:
    yield
    assert "Validation" not in capfd.readouterr().err
