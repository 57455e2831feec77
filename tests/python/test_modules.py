"""What a module knows of its source: defaults, generics, constants, comments and files."""

import inspect
import pickle
import pydoc
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ombre
import pytest

TEXT = """
import slangpy;

static const int kWidth = 3 * 4;
static const float2 kCorner = float2(kWidth, -0.5);

/// Scales, and then shifts.
[Differentiable]
float affine(float x, float scale = -(kWidth - 2) * 0.5, float2 shift = float2(1, 2)) { return x * scale + shift.y; }

T total<T : __BuiltinArithmeticType, let N : int>(T values[N], T start = T(0))
{
    for (int i = 0; i < N; i++) start += values[i];
    return start;
}

[Differentiable] vector<T, R> apply<T : __BuiltinFloatingPointType, let R : int, let C : int>(
    matrix<T, R, C> m, vector<T, C> v)
{
    return mul(m, v);
}

int rank<let D : int>(ITensor<float3, D> t) { return D; }
int hidden<let N : int>(int x) { return N * x; }
namespace shapes
{
    struct Box { float2 size; }
    float area(Box box, float times = 2) { return times * box.size.x * box.size.y; }
}
int label(int2 pixel) { return 10 * pixel.y + pixel.x; }
float peek(StructuredBuffer<float> values, int i)
{
    return i < 0 ? 0 : values[i];
}
"""


@pytest.fixture(scope="module")
def source(device: ombre.Device) -> ombre.Module:
    return ombre.loads(TEXT, device=device, check_bounds=True)


def test_defaults(source: ombre.Module) -> None:
    assert (source.affine(1), source.affine(1, 3), source.affine(1, shift=[0, 7])) == (-3, 5, 2)
    assert source.affine.vjp(1)[1](1) == {"x": -5}


def test_a_default_never_takes_a_later_parameter_for_a_constant(device: ombre.Device) -> None:
    source = "static const float a = 2; float f(float x, float k = a, float a = 5) { return x * k + a; }"
    f = ombre.loads(source, device=device).f
    assert f(1) == 7
    with pytest.raises(ombre.UsageError, match="give 'k'"):
        f(1, a=7)


def test_a_dataclass_is_a_struct(source: ombre.Module) -> None:
    @dataclass
    class Box:
        size: list[float]

    assert source["shapes::area"](Box([2, 3])) == 12


def test_generic_arguments_come_from_the_arrays(source: ombre.Module) -> None:
    totals = source.total(np.array([[2**40, 1, 2], [3, 4, 5]]))
    assert (totals.dtype, totals.tolist()) == (np.int64, [2**40 + 3, 12])
    assert source.total([1, 2], 0.5) == source["total<float>"]([1, 2.5]) == 3.5
    product = source.apply([[1, 2, 3], [4, 5, 6]], np.ones(3))
    assert (product.dtype, product.tolist()) == (np.float64, [6, 15])
    assert source.rank(np.ones((1, 1, 3))) == 2
    with pytest.raises(ombre.UsageError, match=r"do not tell N; .* module\['hidden<N>'\]"):
        source.hidden(1)


TYPES = """
import slangpy;

interface IShape { float area(); }
struct Square : IShape { float side; float area() { return side * side; } }
float areaOf(IShape shape) { return shape.area(); }
float twice<S : IShape>(S shape) { return 2 * shape.area(); }

namespace nets
{
    enum Kind { Plain, Leaky = 4 }
    static const int kSizes[] = { 2, 3 };

    struct Neuron<let N : int> : IDifferentiable
    {
        float weights[N];
        __init(float start = 1) { for (int i = 0; i < N; i++) weights[i] = start + i; }
        [mutating] void scale(float by = 2) { for (int i = 0; i < N; i++) weights[i] *= by; }
        [Differentiable] float apply(IDiffTensor<float, 1> x) { return weights[N - 1] * x[N - 1]; }
        static T size<T : IArithmetic>(T unit) { return T(N) * unit; }
    }
}

float cube(float x, float by = 1) { return by * x * x * x; }
[BackwardDerivativeOf(cube)] void back(inout DifferentialPair<float> x, inout DifferentialPair<float> by, float d)
{
    x = diffPair(x.p, 7 * d);
}

int which(float x) { return 1; }
int which(int x) { return 2; }
int which(float3 x) { return 3; }
int which(float x, float y) { return 4; }
int which(Square x) { return 5; }
int which(ITensor<float, 2> image, float y) { return 6; }

Square step(inout float x, out float2 old, int i) { old = x; x += i; return { x }; }
T mixed<T>(T from, T to) where T : IFloat { return from + to; }
struct Box : Square { float height; float volume() { return side * side * height; } }
float indirect(float** rows, int i) { return rows[i][1]++; }
"""


@dataclass
class Square:
    side: float


@pytest.fixture(scope="module")
def types(device: ombre.Device) -> ombre.Module:
    return ombre.loads(TYPES, device=device)


def test_a_value_names_the_type_behind_an_interface(types: ombre.Module) -> None:
    assert (types.areaOf(Square(3)), types.twice({"_type": "Square", "side": 2})) == (9, 8)
    with pytest.raises(ombre.UsageError, match="'this' is a Square, not a Circle"):
        types.Square.area({"_type": "Circle", "side": 2})


def test_methods_take_defaults_tensors_and_generic_arguments(types: ombre.Module) -> None:
    assert types["nets::Neuron<2>"]()["weights"].tolist() == [1, 2]
    assert types.nets.Neuron.scale({"weights": [1, 2, 3]})["weights"].tolist() == [2, 4, 6]
    gradients = types.nets.Neuron.apply.vjp({"weights": [1, 2]}, [5, 6])[1](1)
    assert (gradients["this"]["weights"].tolist(), gradients["x"].tolist()) == ([0, 6], [0, 2])
    assert types["nets.Neuron<3>.size"](0.5) == 1.5
    with pytest.raises(ombre.UsageError, match=r"module\['nets.Neuron<N>.size<float>'\]"):
        types.nets.Neuron.size(0.5)
    assert types.cube.vjp(2)[1](1) == {"x": 7}


def test_a_generic_type_holds_all_its_arguments(types: ombre.Module) -> None:
    whole, short, long = np.array(1), np.array(0.5, np.float16), np.array(1e-10)
    pairs = (1, 2), (whole, 0.5), (whole, short), (0.25, short), (short, long)
    assert [types.mixed(*it).dtype.name for it in pairs] == ["float32", "float32", "float16", "float16", "float64"]
    assert types.mixed(from_=short, to=long) == 0.5 + 1e-10


def test_inherited_fields_stand_beside_the_others(types: ombre.Module) -> None:
    assert types.Box.volume({"side": 2, "height": 3}) == 12


def test_scopes(types: ombre.Module) -> None:
    assert (types.nets.Kind.Leaky, types.nets.kSizes.tolist()) == (4, [2, 3])
    assert dir(types.nets) == ["Kind", "Neuron", "kSizes"]
    assert "[mutating] void nets.Neuron.scale(float by = 2)" in types.nets.Neuron.__doc__


def test_the_values_pick_an_overload(types: ombre.Module) -> None:
    calls = (1.0,), (1,), (np.ones(2),), (1, 2), (Square(1),)
    assert [np.max(types.which(*args)) for args in calls] == [1, 2, 1, 4, 5]
    assert types.which(image=np.ones((2, 2)), y=0) == 6
    line = TYPES[: TYPES.index("which(float3")].count("\n") + 1
    with pytest.raises(ombre.UsageError, match=rf"(?s)more than one.*module\['which:{line}'\]: int which\(float3"):
        types.which(np.ones(3))
    assert types[f"which:{line}"](np.ones(3)).tolist() == 3
    with pytest.raises(ombre.UsageError, match="fit none"):
        types.which(1, 2, 3)


def test_a_hidden_function_is_no_overload(device: ombre.Device, tmp_path: Path) -> None:
    (tmp_path / "other.slang").write_text("module other; int f(float hidden) { return 1; }")
    module = ombre.loads("import other; int f(float3 x) { return 3; }", include_paths=[tmp_path], device=device)
    assert module.f([1, 2, 3]) == 3


def test_every_result_can_go_into_a_given_array(types: ombre.Module) -> None:
    side, x, old = np.zeros(3), np.ones(3), np.zeros((3, 2))
    types.step(x, ombre.call_id(), _result=({"side": side}, x, None))
    assert side.tolist() == x.tolist() == [1, 2, 3]
    assert types.step(x, old, 0)[2] is old
    assert old.tolist() == [[1, 1], [2, 2], [3, 3]]
    with pytest.raises(ombre.UsageError, match=r"'old' has the shape \(3, 2\), not \(2,\)"):
        types.step(1, 0, old=old)
    with pytest.raises(ombre.UsageError, match="writes 'x' twice"):
        types.step(x, 1, _result=({"side": x}, x, None))
    with pytest.raises(ombre.UsageError, match="give 'i' a grid"):
        types.step(1, ombre.call_id())


def test_an_address_can_be_stored(types: ombre.Module, device: ombre.Device) -> None:
    rows = [ombre.array(it, device=device) for it in ([1.0, 2], [3.0, 4])]
    table = ombre.array([it.address for it in rows], np.uint64, device)
    assert types.indirect(table, [1, 0]).numpy().tolist() == [4, 2]
    assert rows[1].numpy().tolist() == [3, 5]


def test_constants(source: ombre.Module) -> None:
    assert (source.kWidth, source.kCorner.tolist()) == (12, [12, -0.5])


def test_grids_and_a_given_result(source: ombre.Module, device: ombre.Device) -> None:
    assert source.label(ombre.grid((2, 2), start=(1, -1), step=(2, 3))).tolist() == [[9, 12], [29, 32]]
    for result in (np.zeros((2, 3), int), ombre.array(np.zeros((2, 3), int), device=device)):
        assert source.label(ombre.call_id(), _result=result) is result
        assert np.asarray(result).tolist() == [[0, 1, 2], [10, 11, 12]]
    for wrong in (np.zeros(2, int), np.zeros((), np.int8), [0]):
        with pytest.raises(ombre.UsageError, match="'_result'"):
            source.label([1, 2], _result=wrong)


def test_help_shows_the_source(source: ombre.Module) -> None:
    assert {"affine", "kWidth", "dispatch"} <= set(dir(source))
    assert list(inspect.signature(source.affine).parameters) == ["x", "scale", "shift", "globals"]
    for shown in (source, source.affine):
        text = pydoc.render_doc(shown)
        assert "[Differentiable] float affine(float x, float scale = " in text
        assert "Scales, and then shifts." in text


def test_an_index_out_of_range_is_reported_with_its_line(source: ombre.Module) -> None:
    assert source.peek([4, 5], [-1, 0, 1]).tolist() == [0, 4, 5]
    line = TEXT[: TEXT.index("i < 0")].count("\n") + 1
    with pytest.raises(ombre.DeviceError, match=f"<string>:{line}: an index is outside 'values'"):
        source.peek([4, 5], [0, 2])


def test_the_first_index_past_an_array_is_reported(device: ombre.Device) -> None:
    text = """static const float kTable[] = { 1, 2, 3 };
    [Differentiable] float f(float2 v, int i, int j, StructuredBuffer<float> values) {
        let first = i < 0 ? 0 : kTable[i];
        return first * v[j] + values[j];
    }"""
    f = ombre.loads(text, device=device, check_bounds=True).f
    assert f.vjp([4, 5], [-1, 2], 1, [0, 0])[1](1)["v"].tolist() == [0, 3]
    with pytest.raises(ombre.DeviceError, match=r"<string>:3: an index is outside a float\[3\]"):
        f([4, 5], 3, 2, [0, 0])
    with pytest.raises(ombre.DeviceError, match="<string>:4: an index is outside a float2"):
        f([4, 5], 0, -1, [0, 0])


def test_reloading_and_pickling(device: ombre.Device, tmp_path: Path) -> None:
    other = tmp_path / "other.slang"
    other.write_text("public int number() { return 1; }")
    module = ombre.loads("import other;", include_paths=[tmp_path], device=device)
    number, pickled = module.number, pickle.dumps(module.number)
    other.write_text("public int number() { return }")
    with pytest.raises(ombre.CompileError):
        module.reload()
    assert number() == 1
    other.write_text("public int number() { return 2; }")
    module.reload()
    assert (number(), pickle.loads(pickled)()) == (2, 1)


def test_a_lost_derivative_is_reported_once_at_its_line(device: ombre.Device) -> None:
    source = """struct Plain { float v; }
    [Differentiable] float f(float x) {
        return Plain(x).v * x;
    }"""
    with pytest.warns(ombre.CompileWarning, match="a derivative is lost") as caught:
        module = ombre.loads(source, device=device)
        for x in (2.0, [2.0, 3.0]):
            module.f.vjp(x)[1](1)
    assert [(each.filename, each.lineno) for each in caught] == [("<string>", 3)]
    pullback = ombre.loads(source, device=device).f.vjp(2.0)[1]
    for _ in range(2):
        with warnings.catch_warnings(), pytest.raises(ombre.CompileWarning):
            warnings.simplefilter("error")
            pullback(1)
