"""Calls keep PyTorch's rules for gradients and for changes in place, and work under its transforms."""

import dataclasses
import gc
from typing import Any

import numpy as np
import ombre
import pytest

torch = pytest.importorskip("torch")


def leaf(values: Any) -> Any:
    return torch.tensor(values, dtype=torch.float32, requires_grad=True)


def test_a_slice_changes_in_place(effects: ombre.Module) -> None:
    x, gain = leaf([[1, 2], [3, 4]]), leaf([5, 7])
    rows = x.clone()
    effects.amplify(gain, rows[1], torch.arange(2))
    assert rows.tolist() == [[1, 2], [15, 28]]
    rows.sum().backward()
    assert (x.grad.tolist(), gain.grad.tolist()) == ([[1, 1], [5, 7]], [3, 4])


def test_what_pytorch_would_not_change_is_refused_first(effects: ombre.Module) -> None:
    x, head = leaf([[2, 3], [4, 5]]), torch.zeros(2)
    with torch.inference_mode():
        inferred = torch.ones(2)
    for row in (x[0], x.clone().unbind()[0], torch.zeros(2, 2).unbind()[0], torch.ones(1).expand(2), inferred):
        before = row.tolist()
        with pytest.raises(ombre.UsageError, match="'row' in place"):
            effects.amplify(leaf(2), row, 0)
        assert row.tolist() == before
    with pytest.raises(ombre.UsageError, match="'tail' in place"):
        effects.ends(head, inferred)
    assert head.tolist() == [0, 0]
    with torch.no_grad():
        effects.amplify(10, x[0], 0)
    assert x[0].tolist() == [20, 3]


def test_an_argument_overlaps_a_written_tensor_wholly_or_not_at_all(effects: ombre.Module) -> None:
    x = leaf([2, 3, 4])
    y = x.clone()
    with pytest.raises(ombre.UsageError, match="share memory"):
        effects.amplify(y[1:], y[:2], torch.arange(2))
    effects.amplify(y, y, torch.arange(3))
    assert (y.tolist(), torch.autograd.grad(y.sum(), x)[0].tolist()) == ([4, 9, 16], [4, 6, 8])


def test_a_write_is_seen_by_pytorchs_own_operations(effects: ombre.Module) -> None:
    constant = torch.ones(1)
    product = leaf([1]) * constant
    effects.descend(constant, 0)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_later_changes_reach_no_backward_pass(effects: ombre.Module) -> None:
    v, k, state = np.ones(3, np.float32), leaf(2), torch.tensor([1], dtype=torch.int32)
    result = effects.norm(v, k) + effects.noisy(k, state, 0)
    for create_graph in (True, False, False):
        v += 1
        assert torch.autograd.grad(result, k, retain_graph=True, create_graph=create_graph) == (9,)
    assert state.tolist() == [6]


def simulate(effects: ombre.Module | None, start: Any) -> Any:
    x, v = start.clone(), torch.zeros_like(start)
    for _ in range(3):
        if effects is None:
            v = v - x * x / 8
            x = x + v / 8
        else:
            effects.pull(x, v, ombre.grid(2))
            effects.move(x, v, ombre.grid(2))
    return (x * x).sum()


def test_time_steps_in_place(effects: ombre.Module) -> None:
    from torch.utils.checkpoint import checkpoint

    start = leaf([1, 2])
    expected = torch.autograd.grad(simulate(None, start.double()), start)[0]
    for loss in (simulate(effects, start), checkpoint(simulate, effects, start, use_reentrant=False)):
        torch.testing.assert_close(torch.autograd.grad(loss, start)[0], expected)
    for transform in (torch.func.grad, torch.func.jacfwd):
        torch.testing.assert_close(transform(lambda x: simulate(effects, x))(start.detach()), expected)


def test_a_graph_lets_go_of_the_device_after_its_backward_pass(effects: ombre.Module) -> None:
    def snapshots() -> int:
        return sum(type(each) is ombre._call.Snapshot for each in gc.get_objects())

    before, loss = snapshots(), effects.norm(leaf([1, 2, 3]), 2)
    assert snapshots() > before
    loss.backward()
    assert snapshots() <= before
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


def test_an_entry_point_is_a_node(effects: ombre.Module) -> None:
    x, y = leaf([1, 2, 3, 4]), torch.zeros(4)
    effects.dispatch("flip", 4, x=x, y=y)
    (y @ torch.tensor([1.0, 10, 100, 1000]) + x.sum()).backward()
    assert x.grad.tolist() == [2001, 401, 61, 9]


@pytest.mark.parametrize("container", [list, tuple, iter, torch.nn.ParameterList])
def test_tensors_in_a_list_get_their_gradients(effects: ombre.Module, container: Any) -> None:
    a, b = (torch.nn.Parameter(torch.tensor(each)) for each in (1.0, 3.0))
    effects.norm(container([a, b, a]), 2).backward()
    assert (a.grad, b.grad) == (8, 12)


def test_a_gradient_that_would_be_dropped_raises(effects: ombre.Module, device: ombre.Device) -> None:
    constants = {"x": 1, "k": 1, "w": [1], "plain": [1], "image": [[1]], "p": ombre.array([1.0], device=device)}
    constants["tint"] = [1, 1, 1]
    for message, call in {
        r"'x' .* mark it \[Differentiable\]": lambda: effects.unmarked(leaf(1), 1),
        "'m.roughness' .* IDifferentiable": lambda: effects.rough({"roughness": leaf(1)}, 1),
        "'coats.base.roughness' .* IDiff": lambda: effects.coated({"depth": [1], "base": {"roughness": leaf([1])}}),
        "'x' .* mark it": lambda: torch.func.vmap(lambda x: effects.unmarked(x, 1))(leaf([1, 2])),
        "'plain' .* a plain buffer": lambda: effects.gathered(**constants | {"plain": leaf([1])}),
        "'image' .* a texture": lambda: effects.gathered(**constants | {"image": leaf([[1]])}),
        "'tint' .* a uniform": lambda: effects.gathered(**constants | {"tint": [leaf(1), 1, 1]}),
        "'w' .* RWDiffBuffer": lambda: effects.descend(leaf([1]).clone(), 0),
        "'row' .* a tensor of floats": lambda: effects.amplify(leaf(1), np.ones(1), 0),
        "'row', which is a list": lambda: effects.amplify(1, [leaf(1).clone()], 0),
        "'row' behind autograd's back": lambda: effects.amplify.vjp(1, leaf([1]).clone(), 0),
        "no part of PyTorch's graph": lambda: ombre.array(leaf(1), device=device),
        "'x' needs": lambda: torch.func.jvp(lambda x: effects.unmarked(x, 1), (torch.ones(1),), (torch.ones(1),)),
    }.items():
        with pytest.raises(ombre.UsageError, match=message):
            call()


def test_none_is_dropped_where_none_is_wanted(effects: ombre.Module) -> None:
    x, k = leaf(3), leaf(2)
    assert effects.isPositive(x)
    assert torch.autograd.grad(effects.stopped(x, k), (x, k), allow_unused=True) == (None, 3)
    with torch.no_grad():
        assert effects.unmarked(x, k) == 6


def test_the_top_bit_of_64(effects: ombre.Module) -> None:
    assert effects.topBit(torch.tensor(1, dtype=torch.uint64)).item() == 2**63
    with pytest.raises(ombre.UsageError, match="int64 cannot hold"):
        effects.topBit(torch.tensor(1))


def test_torch_func(module: ombre.Module) -> None:
    func, (a, b) = torch.func, torch.rand(2, 2, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(0))

    def twist(a: Any, b: Any, k: Any) -> Any:
        return torch.linalg.cross(*torch.broadcast_tensors(a, b)) * k + a * (a * b).sum(-1, keepdim=True)

    for transform in (
        lambda f: func.vmap(lambda a: f(a, b, 2), in_dims=1)(a.T),
        lambda f: func.vmap(func.grad(lambda k, a: f(a, b, k).square().sum()), (None, 0))(a[0, 0], a),
        lambda f: func.jacrev(lambda a: f(a, b, 2))(a[0]),
        lambda f: func.hessian(lambda a: f(a, b, 2).square().sum())(a[0]),
    ):
        torch.testing.assert_close(transform(module.twist), transform(twist))
    tables = torch.stack([a, b]).reshape(2, 3, 2)
    each = func.vmap(func.grad(lambda table: module.lookUp(table, 0, 2).sum()))(tables)
    torch.testing.assert_close(each, 2 * tables[:, [1, 0, 2]] * torch.tensor([[1], [1], [0]]))


def test_a_call_has_its_own_name_in_the_profiler(effects: ombre.Module) -> None:
    with torch.autograd.profiler.profile() as profile:
        effects.norm(leaf([1, 2, 3]), 2).backward()
    assert {"norm", "normBackward"} <= {event.name for event in profile.function_events}


@dataclasses.dataclass
class Power:
    k: float


def test_a_number_that_varies_keeps_its_type_in_a_compiled_graph(device: ombre.Device) -> None:
    module = ombre.loads(
        """T high<T : __BuiltinIntegerType>(T a, T b) { return a * b >> 16; }
        float width(float a, int b) { return 32; }
        float width(float a, int64_t b) { return 64; }""",
        device=device,
    )
    a = torch.tensor([100000], dtype=torch.int32)
    both = torch.compile(lambda b: (module.high(a, b), module.width(a, b)), fullgraph=True, backend="eager")
    for b in (1664525, 1664526, 1664527):
        assert [it.item() for it in both(b)] == [(a * b >> 16).item(), 32]


def test_a_class_chooses_its_type_in_a_compiled_graph(device: ombre.Device) -> None:
    module = ombre.loads(
        """interface IStep { float apply(float x); }
        struct Scale : IStep { int k; float apply(float x) { return k * x; } }
        struct Power : IStep { float k; float apply(float x) { return pow(x, k); } }
        float overloaded(Scale step, float x) { return step.apply(x); }
        float overloaded(Power step, float x) { return step.apply(x); }
        float dynamic(IStep step, float x) { return step.apply(x); }""",
        device=device,
    )
    step = Power(3)
    both = torch.compile(
        lambda x: module.overloaded(step, x) + module.dynamic(step, x), fullgraph=True, backend="eager"
    )
    assert both(torch.tensor([2.0])).item() == pytest.approx(16)


def test_calls_stay_in_one_compiled_graph(effects: ombre.Module) -> None:
    def loss(x: Any, k: float) -> Any:
        state, flipped = torch.tensor([1, 2], dtype=torch.int32), torch.zeros(4)
        effects.dispatch("flip", 4, x=x, y=flipped)
        noise = effects.noisy(flipped[:2], state, ombre.grid(2))
        return simulate(effects, x[2:]) + effects.norm([x[0], 1, x[1]], k) + noise @ state.float()

    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    for x, k in ((leaf([1, 2, 3, 4]), 2.0), (leaf([0.5, -1, 2, 1]), 2.0)):
        results = [(value, *torch.autograd.grad(value, x)) for value in (compiled(x, k), loss(x, k))]
        torch.testing.assert_close(*results)
