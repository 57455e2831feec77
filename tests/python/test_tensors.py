"""The library's tensors and textures, bound to whole arrays."""

from pathlib import Path
from typing import Any

import numpy as np
import ombre
import pytest
from numpy.testing import assert_allclose

torch = pytest.importorskip("torch")
grid_sample = torch.nn.functional.grid_sample


@pytest.fixture(scope="module")
def tensors(device: ombre.Device) -> ombre.Module:
    return ombre.load(Path(__file__).with_name("tensors.slang"), device=device)


def leaf(*shape: int) -> Any:
    return torch.rand(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape))).requires_grad_()


def assert_same(actual: Any, expected: Any, *inputs: Any) -> None:
    """In value and in gradient."""
    seed = leaf(*expected.shape).detach()
    both = (
        [it.detach(), *torch.autograd.grad((it * seed).sum(), inputs, retain_graph=True)] for it in (actual, expected)
    )
    for mine, theirs in zip(*both, strict=True):
        assert_allclose(mine, theirs, rtol=1e-4, atol=1e-4)


def test_each_form_of_index_on_a_strided_array(tensors: ombre.Module) -> None:
    t = np.arange(24.0).reshape(4, 3, 2).T
    assert tensors.corner(t, [0, 1]).tolist() == (11 * t[:, 1, 2] + 100 * t[:, 0, 3]).tolist()
    points = {"at": np.arange(12).reshape(2, 3, 2), "kind": [[1, 2, 3], [4, 5, 6]]}
    assert tensors.kindOf(points, [2, 1]) == 66
    assert tensors.blended(np.arange(12.0).reshape(2, 2, 3), [0.25, 0.125]).tolist() == [3, 4, 5]


def test_an_atomic_tensor_adds(tensors: ombre.Module) -> None:
    bins = np.zeros((3, 2), np.float32)
    tensors.count(bins, [0, 2, 2, 2])
    assert bins.tolist() == [[1, 0], [0, 0], [3, 6]]


def test_gradients_through_interfaces(tensors: ombre.Module) -> None:
    a, b, c = leaf(2, 3), leaf(4, 3), torch.zeros(2, 4)
    tensors.product(a, b.T, c, ombre.grid((2, 4)))
    assert_same(c, a @ b.T, a, b)


def test_adding_has_gradients(tensors: ombre.Module) -> None:
    start, x, bins = leaf(2, 2), leaf(5), torch.tensor([0, 1, 1, 0, 1])
    sums = start.clone()
    tensors.scatter(sums, bins, x)
    assert_same(sums, start.index_put((bins, torch.tensor(1)), x * x, accumulate=True), start, x)


def test_a_list_of_structs_with_tensors(tensors: ombre.Module) -> None:
    value, pullback = tensors.chained.vjp([{"weights": [2, 3], "pick": 1}, {"weights": [5, 7, 11], "pick": 2}])
    assert value == 33
    assert [layer["weights"].tolist() for layer in pullback(1)["layers"]] == [[0, 11], [0, 0, 3]]


def test_slangtorchs_kernels(tensors: ombre.Module) -> None:
    x, y, powers = leaf(3, 6), torch.zeros(3, 6), torch.zeros(3, 6, dtype=torch.int32)
    tensors.dispatch("cube", (6, 3), x=x, powers=powers, y=y)
    assert_same(y, x**3, x)
    assert powers.unique().tolist() == [12]

    x, y = leaf(6), torch.zeros(6)
    with pytest.raises(ombre.UsageError, match="group's size"):
        tensors.dispatch("growAll", 6, x=x, y=y)
    tensors.dispatch("growAll", 6, 3, x=x, y=y)
    assert_same(y, x.reshape(2, 3).flip(1).flatten().exp(), x)


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("corner", (np.ones((2, 2)), 0), r"'t', a Tensor<float, 3>: it takes 3 axes, not the shape \(2, 2\)"),
        ("count", (np.ones((2, 3)), 0), r"'bins', .* 1 axis and then \(2,\), not the shape \(2, 3\)"),
        ("kindOf", ({"at": np.ones((1, 1, 2)), "kind": [[0.5]]}, [0, 0]), "'points.kind' takes int32"),
        ("texel", ([np.ones((4, 4, 3)), np.ones((1, 2, 3))], [0, 0, 0]), r"level 1 of 'texture' .* not \(2, 2, 3\)"),
        ("sky", (np.ones((5, 2, 2, 2)), "linear", [0, 0, 1]), "'texture', .* six square faces"),
        ("solid", (np.ones((1, 1, 1)), "cubic", [0, 0, 0]), "cannot set 'how'"),
    ],
)
def test_a_wrong_array_is_named(tensors: ombre.Module, name: str, args: tuple[Any, ...], message: str) -> None:
    with pytest.raises(ombre.UsageError, match=message):
        tensors[name](*args)


def test_checking_bounds_checks_each_axis(device: ombre.Device) -> None:
    checked = ombre.load(Path(__file__).with_name("tensors.slang"), device=device, check_bounds=True)
    assert checked.corner(np.ones((1, 2, 3)), 0) == 111
    with pytest.raises(ombre.DeviceError, match=r"tensors.slang:5: an index is outside 't"):
        checked.corner(np.ones((2, 3, 2)), 0)
    with pytest.raises(ombre.DeviceError, match="an index is outside 'x"):
        checked.dispatch("cube", (3, 1), x=np.ones((2, 2)), powers=np.zeros((1, 3), np.int32), y=np.zeros((1, 3)))


def test_a_kernel_that_counts_on_its_group_needs_the_size(tensors: ombre.Module) -> None:
    places = np.zeros(3, np.int32)
    with pytest.raises(ombre.UsageError, match="group's size"):
        tensors.dispatch("oneBlock", 3, places=places)
    with pytest.raises(ombre.UsageError, match="run it by dispatch"):
        tensors.oneBlock(places)
    tensors.dispatch("oneBlock", 3, 3, places=places)
    assert places.tolist() == [0, 1, 2]


def test_a_kernel_runs_on_exactly_its_threads(tensors: ombre.Module) -> None:
    found = np.zeros(1, np.uint32)
    tensors.dispatch("highest", 100_003, found=found)
    assert found == 100_002


def test_a_gradient_kernel_takes_values_with_gradients(tensors: ombre.Module) -> None:
    x, dx, powers = np.array([[1.0, 2], [3, 4]]), np.zeros((2, 2)), np.zeros((2, 2), np.int32)
    tensors.dispatch("cubeBackward", (2, 2), x=(x, dx), powers=powers, y=(0 * x, 0 * x + 1))
    assert dx.tolist() == (3 * x**2).tolist()
    tensors.betweenBackward({"values": x, "gradients": dx}, [0.25, 0])
    assert dx.tolist() == [[5, 14], [27, 48]]
    with pytest.raises(ombre.UsageError, match=r"'image.gradients' has the shape \(1, 2\)"):
        tensors.betweenBackward((x, dx[:1]), [0, 0])


def test_a_constant_tensor_says_which_would_have_a_gradient(device: ombre.Device) -> None:
    module = ombre.loads(
        "import slangpy; [Differentiable] float f(ITensor<float, 1> t) { return t[0]; }", device=device
    )
    with pytest.raises(ombre.UsageError, match="make it a DiffTensor<float, 1>"):
        module.f(leaf(2))


def test_a_cuda_kernel_has_the_pow_of_c(tensors: ombre.Module) -> None:
    x, y = torch.tensor([-1.5, 0, 2], dtype=torch.float64, requires_grad=True), torch.zeros(3, 4)
    tensors.dispatch("powers", (3, 4), x=x, y=y)
    assert_same(y, torch.stack([x**power for power in range(4)], 1), x)


def test_a_call_knows_its_place(tensors: ombre.Module) -> None:
    assert tensors.places(np.ones((2, 4)))[1].T.tolist() == [[10, 11, 12, 13], [0, 1, 2, 3], [0] * 4]
    places, pullback = tensors.places.in_groups(2).vjp(np.ones((2, 4)))
    assert places[1].T.tolist() == [[10, 11, 12, 13], [0, 0, 1, 1], [0, 1, 0, 1]]
    assert pullback(1)["x"].tolist() == places.sum(-1).tolist()


def test_groups_of_one_thread_stay_so(device: ombre.Device) -> None:
    module = ombre.loads(
        """[shader("compute")] [numthreads(1, 1, 1)]
        void number(uint group : SV_GroupID, uniform TensorView<float> places) { places[group] = group; }""",
        device=device,
    )
    places = torch.zeros(3)
    module.dispatch("number", 3, places=places)
    assert places.tolist() == [0, 1, 2]
    with pytest.raises(ombre.UsageError, match="of its own"):
        module.dispatch("number", 3, 3, places=places)


def test_a_product_adds_up_in_its_result(device: ombre.Device) -> None:
    module = ombre.loads(
        """import slangpy;
        [Differentiable]
        void product(DiffTensor<float, 2> a, DiffTensor<float2, 2> b, RWDiffTensor<float2, 2> c, int2 at)
        {
            c[at] *= 2;
            for (int k = 0; k < a.shape[1]; k++) c[at] += a[at.y, k] * b[k, at.x];
        }""",
        device=device,
    )
    a, b, start = leaf(3, 150), leaf(150, 5, 2), leaf(3, 5, 2)
    c = start.clone()
    module.product(a, b, c, ombre.grid((3, 5)))
    assert_same(c, 2 * start + torch.einsum("ik,kjc->ijc", a, b), a, b, start)


def test_a_network_is_pytorchs(tensors: ombre.Module) -> None:
    functional = torch.nn.functional
    layer, x = torch.nn.Linear(2, 3).double(), leaf(40, 2)
    hidden = layer((4 * x - 2) ** 5)
    activations = functional.relu, functional.leaky_relu, functional.elu, torch.sigmoid, functional.softplus
    expected = [it(hidden) for it in (*activations, functional.silu)]
    expected += [functional.gelu(hidden, approximate="tanh"), hidden.softmax(-1)]
    actual = tensors.activations(layer, (4 * x - 2) ** 5)
    assert_same(actual, torch.stack(expected, 1), x, *layer.parameters())
    normed = torch.nn.utils.parametrizations.weight_norm(torch.nn.Linear(2, 3).double())
    assert_same(tensors.activations(normed, x)[:, 3], torch.sigmoid(normed(x)), x, *normed.parameters())
    unbiased = torch.nn.Linear(2, 3, bias=False).double()
    assert_same(tensors.activations(unbiased, x)[:, 3], torch.sigmoid(unbiased(x)), x, unbiased.weight)
    frozen = torch.nn.Module()
    frozen.register_parameter("weight", layer.weight)
    frozen.register_buffer("bias", layer.bias.detach())
    assert_same(tensors.activations(frozen, x)[:, 3], torch.sigmoid(layer(x)), x, layer.weight)
    with pytest.raises(ombre.UsageError, match=r"layer\.weight"):
        tensors.activations({"weight": layer.weight.T, "bias": layer.bias}, x)
    with pytest.raises(ombre.UsageError, match="'layer' takes the parameters of one layer, not of 2"):
        tensors.activations({"weight": np.ones((2, 3, 2)), "bias": np.ones((2, 3))}, [1, 2])


def sampled(texels: Any, uv: Any, mode: str = "bilinear", padding: str = "border") -> Any:
    return grid_sample(texels.permute(2, 0, 1)[None], 2 * uv[None, None] - 1, mode, padding, False)[0, :, 0].T


@pytest.mark.parametrize(("edge", "padding"), [("clamp", "border"), ("mirror", "reflection"), ("zero", "zeros")])
@pytest.mark.parametrize(("filtering", "mode"), [("linear", "bilinear"), ("nearest", "nearest")])
def test_textures_match_grid_sample(tensors: ombre.Module, filtering: str, mode: str, edge: str, padding: str) -> None:
    how, image, volume, place = f"{filtering},{edge}", leaf(4, 5, 3), leaf(2, 3, 4), leaf(200, 3)
    at = 4 * place - 1.5
    assert_same(tensors.flat(image, how, at[:, :2]), sampled(image, at[:, :2], mode, padding), image, place)
    expected = grid_sample(volume[None, None], 2 * at[None, None, None] - 1, mode, padding, False).flatten()
    assert_same(tensors.solid(volume, how, at), expected, volume, place)


def test_each_call_picks_its_own_texture(tensors: ombre.Module) -> None:
    maps = [leaf(2, 2), leaf(3, 2), leaf(2, 5)]
    assert_same(tensors.chosen(maps, [2, 0, 1, 2], [0, 1]), torch.stack([maps[i][1, 0] for i in (2, 0, 1, 2)]), *maps)
    assert tensors.sizes(ombre.mip_chain(np.ones((4, 8)))).tolist() == [4, 2, 4, 4]


def test_a_pointer_to_a_struct_takes_its_bytes(tensors: ombre.Module, device: ombre.Device) -> None:
    values = ombre.array([3.0], device=device)
    scaled = ombre.array([values.address, int(np.float32(2).view(np.uint32))], np.uint64, device)
    tensors.dispatch("scaleBy", 1, scaled=scaled)
    assert values.numpy() == 6


def test_a_texture_repeats(tensors: ombre.Module) -> None:
    image, place = leaf(4, 5, 3), leaf(200, 2)
    expected = sampled(image.tile(5, 5, 1), (3 * place + 1) / 5)
    assert_same(tensors.flat(image, "linear,repeat", 3 * place - 2), expected, image, place)


def test_gradients_reach_every_level_and_the_level_itself(tensors: ombre.Module) -> None:
    image, uv, along = leaf(4, 8, 3), leaf(50, 2), leaf(50, 2, 2)
    steps = (along * 2) ** 3 / 4
    level = (steps * torch.tensor([8, 4])).norm(dim=-1).amax(-1).log2()
    pooled = [torch.nn.functional.adaptive_avg_pool2d(image.permute(2, 0, 1), it) for it in ((4, 8), (2, 4), (1, 2), 1)]
    weights = (1 - (level.clamp(0, 3)[:, None] - torch.arange(4)).abs()).relu()
    expected = sum(weights[:, i, None] * sampled(it.permute(1, 2, 0), uv) for i, it in enumerate(pooled))
    assert_same(tensors.flat(ombre.mip_chain(image), "linear", uv, level), expected, image, uv, along)
    assert_same(tensors.slanted(ombre.mip_chain(image), uv, steps[:, 0], steps[:, 1]), expected, image, uv, along)


def test_a_tape_follows_a_mip_chain(tensors: ombre.Module, device: ombre.Device) -> None:
    line = ombre.array([0.0, 5, 10, 20, 40], device=device)
    with ombre.Tape() as tape:
        value = tensors.line(ombre.mip_chain(line, 1), "linear", 0.25, 1)
    assert_allclose(value.numpy(), 4)
    assert_allclose(tape.gradients(value, line).numpy(), [0.4, 0.4, 0.2, 0, 0], atol=1e-6)


def test_levels_in_numpy(tensors: ombre.Module) -> None:
    levels = ombre.mip_chain([0, 5, 10, 20, 40], 1)
    assert_allclose(np.concatenate(levels[1:]), [4, 26, 15])
    value, pullback = tensors.line.vjp(levels, "linear", 0.5, 1.5)
    assert value == 15
    assert [level.tolist() for level in pullback(1)["texture"]] == [[0] * 5, [0.25, 0.25], [0.5]]
    assert tensors.line.jvp(levels, "linear", 0.5, 1.5, tangents={"u": 1, "texture": levels})[1] == 15 + 22
    image = np.arange(48.0).reshape(4, 4, 3)
    loaded = tensors.texel(ombre.mip_chain(image), [[3, 1, 0], [0, 0, 2], [2, 0, 1], [-1, 0, 0], [0, 0, 3]])
    assert loaded[:, 0].tolist() == [21, 22.5, 0, 0, 0]


@pytest.mark.parametrize("how", ["linear", "nearest"])
def test_a_cube_is_sampled_as_the_device_does(tensors: ombre.Module, how: str) -> None:
    faces, directions = leaf(6, 3, 3, 2).detach().numpy(), leaf(500, 3).detach().numpy() - 0.5
    assert_allclose(tensors.sky(faces, how, directions), tensors.realSky(faces, how, directions), atol=1e-2)


def test_a_cubes_slopes(tensors: ombre.Module) -> None:
    faces, directions, step = leaf(6, 3, 3, 2).detach().numpy(), leaf(40, 3).detach().numpy() - 0.5, [1e-4, 2e-4, -1e-4]
    value, tangent = tensors.sky.jvp(faces, "linear", directions, tangents={"direction": step})
    assert_allclose(tangent, tensors.sky(faces, "linear", directions + step) - value, atol=1e-5)
    assert_allclose(
        (tensors.sky.vjp(faces, "linear", directions)[1](1)["texture"] * faces).sum(), value.sum(), rtol=1e-5
    )
    # Half a unit across a face at a distance of 1 is two of its eight texels.
    assert_allclose(tensors.skyLevel([np.full((6, 8 >> i, 8 >> i), i) for i in range(4)], [0, 0, 1], [0.5, 0, 0]), 1)


def test_forward_mode_refuses_a_rule_over_a_tensors_halves(device: ombre.Device) -> None:
    source = """import slangpy;
        [BackwardDerivative(back)] float read(DiffTensor<float, 1> w) { return w._primal[0]; }
        void back(DiffTensor<float, 1> w, float d) { w._grad_out.add(0, d); }
        [Differentiable] float f(DiffTensor<float, 1> w) { return read(w) * w[0]; }"""
    f = ombre.loads(source, device=device).f
    assert f.vjp([3.0])[1](1.0)["w"].tolist() == [6]
    with pytest.raises(ombre.CompileError, match="would miss the tangents"):
        f.jvp([3.0], tangents={"w": [1.0]})
