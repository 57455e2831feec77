import copy
from pathlib import Path
from typing import Any

import ombre
import pytest

torch = pytest.importorskip("torch")


def leaf(*shape: int) -> Any:
    return torch.rand(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape))).requires_grad_()


def gradcheck(function: Any, *inputs: Any) -> bool:
    # Sums of atomic adds may differ in their last bits.
    return torch.autograd.gradcheck(function, inputs, check_forward_ad=True, nondet_tol=1e-12)


def test_backward_just_works(module: ombre.Module) -> None:
    albedo = torch.tensor([[1.0, 4], [2, 5], [3, 6]], dtype=torch.float64, requires_grad=True)
    roughness = torch.tensor(2.0, requires_grad=True)
    module.shade(albedo.T, roughness).sum().backward()
    assert albedo.grad.tolist() == [[4, 4]] * 3
    assert roughness.grad == 84


def test_gradcheck_with_vectors_and_broadcasting(module: ombre.Module) -> None:
    assert gradcheck(module.twist, leaf(2, 1, 3), leaf(3, 3), leaf())


def test_gradcheck_with_structs(module: ombre.Module) -> None:
    def lit(position: Any, power: Any, at: Any) -> Any:
        return module.lit({"lights": {"position": position, "power": power, "kind": [1, 2]}, "ambient": 0.5}, at)

    def brighter(position: Any, power: Any) -> Any:
        return tuple(module.brighter({"position": position, "power": power, "kind": 1}).values())

    assert gradcheck(lit, leaf(2, 2), leaf(3, 2), leaf(2))
    assert gradcheck(brighter, leaf(2), leaf(3))


def test_gradcheck_with_a_diff_buffer(module: ombre.Module) -> None:
    assert gradcheck(lambda table, t: module.lookUp(table, torch.tensor([0, 2, 1, 2]), t), leaf(4, 2), leaf(4))


def test_gradcheck_with_a_buffer_that_is_written(module: ombre.Module) -> None:
    def twice(start: Any, by: Any) -> Any:
        state = start.clone()
        return module.cubeInPlace(state, torch.tensor([0, 1]), by), module.cubeInPlace(state, 1, by), state

    assert gradcheck(twice, leaf(3), leaf())


def test_second_derivatives(module: ombre.Module) -> None:
    def lit(position: Any, power: Any, at: Any) -> Any:
        return module.lit({"lights": {"position": position, "power": power, "kind": [1, 2]}, "ambient": 0.5}, at)

    assert torch.autograd.gradgradcheck(module.twist, (leaf(2, 1, 3), leaf(3, 3), leaf()), nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(lit, (leaf(2, 2), leaf(3, 2), leaf(2)), nondet_tol=1e-12)


def test_third_derivatives(module: ombre.Module) -> None:
    # This takes the derivative of a second backward pass. The Hessian of 3 a r^2 by a and r is [[0, 6r], [6r, 6a]].
    at, along = torch.tensor([5.0, 7]), torch.tensor([1.0, 10])
    _, product = torch.autograd.functional.hvp(lambda x: module.shade(x[0].expand(3), x[1]).sum(), at, along)
    assert product.tolist() == [420, 342]


def test_a_loss_on_a_slope_trains_a_diff_buffer(module: ombre.Module) -> None:
    table, t = torch.tensor([[1.0, 2], [3, 4]], requires_grad=True), torch.tensor(5.0, requires_grad=True)
    of_table, slope = torch.autograd.grad(module.lookUp(table, 0, t).sum(), (table, t), create_graph=True)
    assert torch.autograd.grad(slope, table, retain_graph=True)[0].tolist() == [[3, 4], [1, 2]]
    assert torch.autograd.grad(of_table[0, 0], t)[0] == 3  # Mixed derivatives agree.


def test_a_loss_on_a_slope_trains_a_rules_weights_or_raises(device: ombre.Device) -> None:
    module = ombre.loads(
        """import ombre;
        typealias Pair = DifferentialPair<float>;
        [ForwardDerivative(forward)] [BackwardDerivative(backward)]
        float ruled(DiffBuffer<float> w, float x) { return w[0] * x * x; }
        Pair forward(DiffBuffer<float> w, Pair x)
        {
            return diffPair(w[0] * x.p * x.p, 2 * w[0] * x.p * x.d + w.gradients[0] * x.p * x.p);
        }
        void backward(DiffBuffer<float> w, inout Pair x, float d)
        {
            InterlockedAdd(w.gradients[0], d * x.p * x.p);
            x = diffPair(x.p, 2 * d * w[0] * x.p);
        }
        [Differentiable] float cubic(DiffBuffer<float> w, float x) { return ruled(w, x) * x; }

        [BackwardDerivative(weightBackward)] float weight(RWStructuredBuffer<float> sums) { return 5; }
        void weightBackward(RWStructuredBuffer<float> sums, float d) { InterlockedAdd(sums[0], d); }
        [Differentiable] float collected(RWStructuredBuffer<float> sums, float x) { return weight(sums) * x * x; }""",
        device=device,
    )
    w, x = torch.tensor([5.0], requires_grad=True), torch.tensor(3.0, requires_grad=True)
    (slope,) = torch.autograd.grad(module.cubic(w, x), x, create_graph=True)
    assert [it.item() for it in torch.autograd.grad(slope, (w, x))] == [3 * 3**2, 6 * 5 * 3]
    assert torch.func.hessian(module.cubic, 1)(w.detach(), x.detach()) == 6 * 5 * 3
    (slope,) = torch.autograd.grad(module.collected(torch.zeros(1), x), x, create_graph=True)
    with pytest.raises(ombre.UsageError, match="collects gradients in 'sums'"):
        slope.backward()


def test_a_generic_type_that_need_not_be_differentiable_refuses_a_gradient(device: ombre.Device) -> None:
    module = ombre.loads(
        """import ombre;
        interface IBrdf { [Differentiable] float eval(float c); }
        struct Lambert : IBrdf, IDifferentiable { float k; [Differentiable] float eval(float c) { return k * c; } }
        struct Scaled<T : IBrdf> : IDifferentiable { T inner; float scale; }
        [Differentiable] float shade<T : IBrdf>(T brdf, float c) { return brdf.eval(c); }
        [Differentiable] float given(Scaled<Lambert> it) { return it.inner.k * it.scale; }
        [Differentiable] float read(DiffBuffer<Scaled<Lambert>> all) { return all[0].inner.k * all[0].scale; }""",
        device=device,
    )
    k = torch.tensor([2.0], requires_grad=True)
    scaled = {"inner": {"k": k}, "scale": [3.0]}
    for name, arguments in (("shade<Lambert>", ({"k": k}, 3.0)), ("given", (scaled,)), ("read", (scaled,))):
        with pytest.raises(ombre.UsageError, match=r"k' needs a gradient"):
            module[name](*arguments)


def test_a_rule_finds_what_its_function_saved(device: ombre.Device) -> None:
    module = ombre.loads(
        """import ombre;
        static float last;
        [BackwardDerivative(savedBackward)] float saved(float x) { return last = exp(x); }
        void savedBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d * last); }
        [BackwardDerivative(inPlaceBackward)] void inPlace(RWDiffBuffer<float> x, int i) { x[i] = exp(x[i]); }
        #pragma warning(suppress : stale-read)
        void inPlaceBackward(RWDiffBuffer<float> x, int i) { x.gradients[i] *= x.values[i]; }""",
        device=device,
    )
    x = torch.tensor([1.0, -0.5], requires_grad=True)
    changed = x.clone()
    module.inPlace(changed, ombre.grid(2))
    for result in (module.saved(x), changed):
        assert torch.allclose(torch.autograd.grad(result.sum(), x)[0], x.exp())


def test_a_second_pass_follows_a_backward_rule(device: ombre.Device) -> None:
    text = """[BackwardDerivative(straight)] float quantise(float x) { return round(x); }
        void straight(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d); }
        [Differentiable] float f(float x, float w) { return quantise(x) * w * w; }"""
    f, (x, w) = ombre.loads(text, device=device).f, torch.tensor([1.3, 3.0], requires_grad=True)
    of_x, of_w = torch.autograd.grad(f(x, w), (x, w), create_graph=True)
    assert (of_x, of_w) == (9, 6)
    assert torch.autograd.grad(of_x + 10 * of_w, (x, w)) == (60, 26)


def test_a_tangent_has_a_gradient(module: ombre.Module) -> None:
    roughness, forward_ad = torch.tensor(2.0, requires_grad=True), torch.autograd.forward_ad
    with forward_ad.dual_level():
        color = module.shade([1, 2, 3], forward_ad.make_dual(roughness, torch.tensor(1.0)))
        tangent = forward_ad.unpack_dual(color).tangent
    assert tangent.tolist() == [4, 8, 12]
    assert torch.autograd.grad(tangent.sum(), roughness) == (12,)


def test_random_sequences_match_pytorch(device: ombre.Device) -> None:
    import sequences

    counts = sequences.run(device, range(60))
    assert counts["backward passes compared"] >= 60
    assert counts["no refusal"] > 0


def test_a_model_can_be_copied() -> None:
    assert copy.deepcopy(Series())(torch.tensor([2.0, 8])) == -1


def test_results_without_a_derivative_are_plain_tensors(module: ombre.Module) -> None:
    assert module.next(torch.tensor([1, 255])).tolist() == [2, 0]
    positive, square, _ = module.split(leaf(2), 0)
    assert positive.dtype == torch.bool
    assert square.requires_grad


def test_a_dispatch_writes_to_tensors(module: ombre.Module) -> None:
    sums = torch.ones(2)
    module.dispatch("accumulate", 2, points=torch.ones(2, 3), sums=sums, scale=torch.tensor(2))
    assert sums.tolist() == [7, 7]


class Series(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.series = ombre.load(Path(__file__).with_name("functions.slang")).series
        self.weight = torch.nn.Parameter(torch.tensor([0.5, -0.25]))
        self.direction = torch.nn.Parameter(torch.eye(2))

    def forward(self, x: Any) -> Any:
        return self.series(x, terms={"weight": self.weight, "direction": self.direction}, gain=1)


def train(model: Any, rank: int, ranks: int) -> Any:
    x = torch.linspace(-1, 1, 32).reshape(16, 2)[rank::ranks]
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(10):
        optimizer.zero_grad()
        (model(x) - x @ torch.tensor([2.0, 1.0])).square().mean().backward()
        optimizer.step()
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach()


def train_rank(rank: int, folder: Path) -> None:
    torch.distributed.init_process_group("gloo", init_method=(folder / "store").as_uri(), rank=rank, world_size=2)
    torch.save(train(torch.nn.parallel.DistributedDataParallel(Series()), rank, 2), folder / f"{rank}.pt")
    torch.distributed.destroy_process_group()


def test_two_ranks_train_as_one_process_does(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(train_rank, (tmp_path,), nprocs=2)
    alone = train(Series(), 0, 1)
    assert abs(alone[0] - 0.5) > 0.1
    for rank in range(2):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), alone)


def test_a_wave_holds_one_index_of_a_map(device: ombre.Device) -> None:
    f = ombre.loads("[Differentiable] float f(float x) { return x * WaveActiveSum(x); }", device=device).f
    rows = torch.tensor([[1.0, 2.0], [3.0, 5.0]])
    assert torch.vmap(f)(rows).tolist() == [[3, 6], [24, 40]]
    assert torch.func.jacrev(f)(rows[0]).tolist() == [[4, 1], [2, 5]]


def test_a_calls_place_leaves_out_the_mapped_axis(device: ombre.Device) -> None:
    source = "import slangpy; [Differentiable] float f(float x) { return x * CallShapeInfo::get_call_id().shape[0]; }"
    f = ombre.loads(source, device=device).f
    assert torch.vmap(f)(torch.ones(2, 3)).tolist() == [[0, 1, 2], [0, 1, 2]]
    assert torch.func.jacrev(lambda x: f(x).sum())(torch.ones(3)).tolist() == [0, 1, 2]


def test_maps_nest(device: ombre.Device) -> None:
    f = ombre.loads("[Differentiable] float f(float x) { return x * x * x; }", device=device).f
    x = torch.arange(6.0).reshape(2, 3)
    assert torch.vmap(torch.vmap(f), in_dims=1)(x).tolist() == (x.T**3).tolist()
    assert torch.vmap(torch.func.hessian(f))(x[1]).tolist() == [18, 24, 30]
