import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import ombre
import pytest
from numpy.testing import assert_allclose

TERMS = {"weight": [2.0, 3.0], "direction": [[1.0, 0.0], [1.0, -1.0]]}


def uniform(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).uniform(0.5, 1.5, shape).astype(np.float32)


@pytest.mark.parametrize(
    ("albedo_batch", "roughness_batch"),
    [((), ()), ((70,), (70,)), ((), (1000,)), ((5, 1), (7,)), ((2, 1, 3), (4, 1)), ((0,), ())],
)
def test_leading_dimensions_broadcast_and_gradients_are_summed(
    module: ombre.Module, albedo_batch: tuple[int, ...], roughness_batch: tuple[int, ...]
) -> None:
    albedo, roughness = uniform(*albedo_batch, 3), uniform(*roughness_batch)
    color, pullback = module.shade.vjp(albedo, roughness=roughness)
    assert_allclose(color, albedo * roughness[..., None] ** 2, rtol=1e-5)

    seed = uniform(*color.shape)
    gradients = pullback(seed)
    assert_allclose(gradients["albedo"], summed_to(seed * roughness[..., None] ** 2, albedo.shape), rtol=1e-4)
    assert_allclose(
        gradients["roughness"], summed_to((seed * albedo).sum(-1) * 2 * roughness, roughness.shape), rtol=1e-4
    )


def summed_to(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    array = np.asarray(array).sum(tuple(range(np.ndim(array) - len(shape))))
    return array.sum(tuple(axis for axis, size in enumerate(shape) if size == 1), keepdims=True)


def test_more_calls_than_one_row_of_groups_holds(module: ombre.Module) -> None:
    x = np.arange(5_000_001).astype(np.uint8)
    assert np.array_equal(module.next(x), x + 1)


def test_any_order_and_type_of_array(module: ombre.Module) -> None:
    m, v = np.asfortranarray(uniform(4, 2, 3)).astype(">f8"), np.arange(24).reshape(4, 6)[::-1, ::2]
    assert_allclose(module.transform(m, v), np.einsum("nij,nj->ni", m, v), rtol=1e-5)


def test_tangents_go_by_name(module: ombre.Module) -> None:
    _, tangent = module.shade.jvp([1, 2, 3], [1, 2], tangents={"roughness": 1})
    assert tangent.tolist() == [[2, 4, 6], [4, 8, 12]]


def test_structs_are_dicts(module: ombre.Module) -> None:
    light, pullback = module.brighter.vjp({"position": [1, 2], "power": [3, 4], "kind": 7})
    assert {name: value.tolist() for name, value in light.items()} == {
        "position": [[1, 2], [1, 2]],
        "power": [9, 16],
        "kind": [7, 7],
    }
    gradient = pullback({"power": 1, "position": [1, 10]})["light"]
    assert {name: value.tolist() for name, value in gradient.items()} == {"position": [2, 20], "power": [6, 8]}


def test_out_parameters_follow_the_result(module: ombre.Module) -> None:
    (positive, square, total), pullback = module.split.vjp([-1, 2], 10)
    assert (positive.tolist(), square.tolist(), total.tolist()) == ([False, True], [1, 4], [7, 16])
    gradients = pullback((None, 1, [1, 10]))
    assert (gradients["x"].tolist(), gradients["total"]) == ([1, 34], 11)


def test_gradients_of_halves_are_summed_as_floats(module: ombre.Module) -> None:
    assert module.halve.vjp(np.ones(5001), 1)[1](1)["y"] == 2500.5


def test_globals_go_by_name_and_a_diff_buffer_takes_fields(module: ombre.Module) -> None:
    x = [[1, 2], [3, 5]]
    value, pullback = module.series.vjp(x, terms=TERMS, gain=10)
    assert value.tolist() == [-10, 0]
    gradients = pullback(1)["terms"]
    assert gradients["weight"].tolist() == [40, -30]
    assert gradients["direction"].tolist() == [[80, 140], [120, 210]]
    _, tangent = module.series.jvp(x, terms=TERMS, gain=10, tangents={"terms": {"weight": [0, 1]}})
    assert tangent.tolist() == [-10, -20]


def test_a_pullback_is_at_the_arguments_as_they_were(module: ombre.Module) -> None:
    table, t = np.array([[1.0, 2], [3, 4]]), np.array([5.0])
    _, pullback = module.lookUp.vjp(table, 0, t)
    table[:], t[:] = 0, 0
    gradients = pullback(1)
    assert (gradients["table"].tolist(), gradients["t"].tolist()) == ([[15, 20], [5, 10]], [11])


def test_a_buffer_that_is_written_has_derivatives(module: ombre.Module) -> None:
    state = np.array([2.0, 3, 4])
    _, pullback = module.cubeInPlace.vjp(state, [0, 1], 10)
    for _ in range(2):
        gradients = pullback([1, 0], state=[0, 1, 7])
        assert (gradients["state"].tolist(), gradients["by"]) == ([10, 270, 7], 29)
    assert state.tolist() == [80, 270, 4]

    tangent = np.array([1.0, 1, 1])
    module.cubeInPlace.jvp(state, 2, 10, tangents={"state": tangent})
    assert (state.tolist(), tangent.tolist()) == ([80, 270, 640], [1, 1, 480])


def test_an_array_of_resources_is_a_list(module: ombre.Module, device: ombre.Device) -> None:
    value, pullback = module.blend.vjp([[1, 2], [3, 4]], 1)
    assert value == 8
    assert [each.tolist() for each in pullback(1)["tables"]] == [[0, 4], [0, 2]]
    unsized = ombre.loads("StructuredBuffer<int> all[]; int sum() { return all[0][0] + all[2][1]; }", device=device)
    assert unsized.sum(all=[[1], [], [10, 20]]) == 21


@pytest.mark.parametrize("layout", ["ScalarDataLayout", "Std140DataLayout", "CDataLayout"])
def test_a_buffer_may_have_any_layout(device: ombre.Device, layout: str) -> None:
    text = """struct Inner { double d; float f; }
        struct Outer { Inner inner; bool on; column_major float2x3 m; float3 v[2]; }
        void sum(RWStructuredBuffer<Outer, LAYOUT> all, uint i)
        { if (all[i].on) all[i].v[1].z = float(all[i].inner.d) + all[i].inner.f + all[i].m[1][0]; }"""
    v, m = np.zeros((2, 2, 3)), np.arange(12).reshape(2, 2, 3)
    given = {"inner": {"d": [10, 20], "f": [100, 200]}, "on": [False, True], "m": m, "v": v}
    ombre.loads(text, macros={"LAYOUT": layout}, device=device).sum(given, [0, 1])
    assert v.ravel().tolist() == [0] * 11 + [229]


def test_a_large_array_is_an_argument_too(module: ombre.Module) -> None:
    weights, x = uniform(200, 2), uniform(3, 2)
    gradients = module.squares.vjp(weights, x)[1](1)
    assert_allclose(gradients["weights"], 2 * weights @ x.T @ x, rtol=1e-4)
    assert_allclose(gradients["x"], 2 * x @ weights.T @ weights, rtol=1e-4)


def test_an_overload_goes_by_its_line(device: ombre.Device) -> None:
    text = "[Differentiable] float f(float x) { return x; }\n[Differentiable] float f(float2 x) { return x.y; }"
    assert ombre.loads(text, device=device)["f:2"]([3, 4]) == 4


def test_stray_indices_leave_the_host_as_it_was(module: ombre.Module, device: ombre.Device) -> None:
    if "llvmpipe" not in device.name:
        pytest.skip("a stray pointer would lose a GPU")
    values, bystander = np.zeros(2, np.float32), np.zeros(1, np.float32)
    module.scribble(values, ombre.array([0.0], device=device), [2, -1, 2**29 + 7, 2**40], bystander.ctypes.data)
    assert (values[1], bystander[0]) == (0, 0)


def test_methods_pointers_and_textures(module: ombre.Module, device: ombre.Device) -> None:
    assert module["Scaler<3>.apply"]({"factor": 2}, 5) == 30
    assert module.peek(ombre.array([4.0, 5.0], device=device), [1, 0]).numpy().tolist() == [5, 4]
    assert module.texel([[1, 3]], "linear", [0.5, 0.5]) == 2


def test_raw_memory_is_not_misread(device: ombre.Device) -> None:
    module = ombre.loads(
        """float last(float3* p) { return p[0].z; }
           T second<T>(ByteAddressBuffer bytes) { return bytes.Load<T>(4); }""",
        device=device,
    )
    assert module.last(ombre.array([1.0, 2.0, 3.0], device=device)).numpy() == 3
    with pytest.raises(ombre.UsageError, match="'p' takes float32, not int32"):
        module.last(ombre.array([1, 2, 3], device=device))
    for scalar, value in (("float", 2.5), ("int", -2), ("uint", 2**31)):
        assert module[f"second<{scalar}>"]([1, value]) == value


def test_arrays_stay_on_the_device(module: ombre.Module, device: ombre.Device) -> None:
    color, pullback = module.shade.vjp(module.shade(ombre.array([[1.0, 2, 3]], device=device), 2), 3)
    assert isinstance(color, ombre.Array)
    assert color.numpy().tolist() == [[36, 72, 108]]
    assert pullback(1)["roughness"].numpy() == 144


def test_calls_on_the_device_keep_their_order_and_their_arguments(device: ombre.Device) -> None:
    text = "void step(int* total, int by) { *total = *total * 2 % 1001 + by; } int peek(int* at) { return *at; }"
    steps = ombre.loads(text, device=device)
    total, expected, by = ombre.array([1], device=device), 1, np.zeros((), np.int32)
    for by[()] in range(100):
        steps.step(total, by)
        expected = expected * 2 % 1001 + by
    peeked = [steps.peek(ombre.array([each], device=device)) for each in range(3)]
    assert total.numpy() == expected
    assert [each.numpy() for each in peeked] == [0, 1, 2]


def test_an_entry_point_writes_in_place_and_prints(module: ombre.Module, capfd: pytest.CaptureFixture[str]) -> None:
    sums = np.ones(4)
    module.dispatch("accumulate", 2, points=[[1, 2, 3], [4, 5, 6]], sums=sums[::2], scale=2)
    assert sums.tolist() == [13, 1, 31, 1]
    assert capfd.readouterr() == ("scale 2.0\n", "")


def test_threads_share_a_module(module: ombre.Module) -> None:
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda x: module.shade([1, 1, 1], x)[0], range(40))) == [x * x for x in range(40)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_refused(module: ombre.Module) -> None:
    def call() -> None:
        with pytest.raises(ombre.DeviceError, match="spawn"):
            shade([1, 1, 1], 1)

    shade = module.shade
    child = multiprocessing.get_context("fork").Process(target=call, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("name", "args", "kwargs", "message"),
    [
        ("shade", ([1, 2], 1), {}, r"'albedo' has the shape \(2,\), which must end in \(3,\)"),
        ("shade", (np.ones((2, 3)), np.ones(5)), {}, r"'albedo' \(2,\), 'roughness' \(5,\)"),
        ("shade", ([1, 2, 3],), {}, "missing for 'roughness'"),
        ("shade", ([1, 2, 3], "rough"), {}, "'roughness' takes numbers"),
        ("shade", ([1, 2, 3], 1), {"roughness": 1}, "'roughness' is given twice"),
        ("shade", ([1, 2, 3], 1), {"gian": 1}, "no parameter 'gian'"),
        ("brighter", (np.ones(4),), {}, "'light' is a struct Light, which takes a dict with position, power, kind"),
        ("brighter", ({"position": [1, 2], "powr": 1, "kind": 1},), {}, "'light' is a Light, which has no 'powr'"),
        ("shade", ({"x": 1}, 1), {}, "'albedo' is no struct"),
        ("blend", (np.ones((2, 2)), 1), {}, "'tables' is an array of resources, which takes a list"),
        ("shade", (1, 2, 3), {}, "takes 2 arguments"),
        ("next", (0.5,), {}, "'x' takes uint8, not float64"),
        ("next", (256,), {}, "'x' has values that uint8 cannot hold"),
        ("brighter", ({"position": [1, 2], "power": 1},), {}, "'light.kind'"),
        ("series", ([1, 2],), {"terms": TERMS}, "needs a value for gain"),
        ("series", ([1, 2],), {"terms": {"weight": [1]}, "gain": 1}, "terms.direction"),
    ],
)
def test_a_wrong_argument_is_named(
    module: ombre.Module, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], message: str
) -> None:
    with pytest.raises(ombre.UsageError, match=message):
        module[name](*args, **kwargs)


def test_derivatives_that_do_not_exist_are_refused(module: ombre.Module) -> None:
    with pytest.raises(ombre.UsageError, match=r"mark it \[Differentiable\]"):
        module.next.vjp(1)[1](1)
    with pytest.raises(ombre.UsageError, match="'gain' has no place in tangents"):
        module.series.jvp([1, 2], terms=TERMS, gain=1, tangents={"gain": 1})
    with pytest.raises(ombre.UsageError, match="derivative of 'return' has the shape"):
        module.shade.vjp([1, 2, 3], 1)[1](np.ones((2, 3)))


def test_a_compile_error_shows_the_diagnostic(module: ombre.Module, device: ombre.Device) -> None:
    with pytest.raises(ombre.CompileError, match=r"<string>:1:27: error(.|\n)*\^"):
        ombre.loads("float f(float x) { return y; }", device=device)


def test_a_misspelt_name_is_no_fault_of_the_source(module: ombre.Module) -> None:
    assert not hasattr(module, "absent")
    with pytest.raises(ombre.UsageError, match="^cannot use `shdae` .*did you mean `shade`"):
        module.shdae(1, 1)
    with pytest.raises(ombre.UsageError, match="did you mean `accumulate`"):
        module.dispatch("acumulate", 1)


def test_a_module_keeps_the_text_that_it_loaded(device: ombre.Device, tmp_path: Path) -> None:
    (tmp_path / "other.slang").write_text("public int five() { return FIVE; }")
    loaded = ombre.loads("import other;", include_paths=[tmp_path], macros={"FIVE": 5}, device=device)
    (tmp_path / "other.slang").unlink()
    assert loaded.five() == 5
