import numpy as np
import ombre
import pytest

DEPTH = """
import ombre;
DiffBuffer<float3> corners;

[Differentiable] float depth(RaytracingAccelerationStructure scene, no_diff float3 origin)
{
    let direction = float3(0, 0, 1);
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, 0, 0xFF, {origin, 0, direction, 100});
    query.Proceed();
    if (query.CommittedStatus() == COMMITTED_NOTHING) return 100;
    let first = 3 * query.CommittedPrimitiveIndex();
    return intersectTriangle(origin, direction, corners[first], corners[first + 1], corners[first + 2]).distance;
}
"""
CORNERS = np.array([[0, 0, 2], [1, 0, 3], [0, 1, 4]], np.float32)
ORIGINS = [[0.2, 0.3, 0], [5, 5, 0]]
# At the first ray the barycentric weights are the slopes of the depth along each corner's z.
DEPTHS, WEIGHTS = [2.8, 100], [0.5, 0.2, 0.3]


@pytest.fixture(scope="module")
def rays(device: ombre.Device) -> ombre.Module:
    try:
        ombre.AccelerationStructure(CORNERS, device=device)
    except ombre.DeviceError as error:
        pytest.skip(str(error))
    return ombre.loads(DEPTH, device=device)


def test_a_hit_has_gradients_along_its_corners(rays: ombre.Module, device: ombre.Device) -> None:
    scene = ombre.AccelerationStructure(CORNERS[::-1], [[2, 1, 0]], device)
    depths, pullback = rays.depth.vjp(scene, ORIGINS, corners=CORNERS)
    np.testing.assert_allclose(depths, DEPTHS, rtol=1e-6)
    np.testing.assert_allclose(pullback([1, 1])["corners"][:, 2], WEIGHTS, rtol=1e-5)


def test_pytorch_follows_a_hit(rays: ombre.Module, device: ombre.Device) -> None:
    torch = pytest.importorskip("torch")
    corners = torch.tensor(CORNERS, requires_grad=True)
    rays.depth(ombre.AccelerationStructure(corners, device=device), ORIGINS, corners=corners).sum().backward()
    np.testing.assert_allclose(corners.grad[:, 2], WEIGHTS, rtol=1e-5)


def test_mistakes_in_a_scene_are_named(rays: ombre.Module, device: ombre.Device) -> None:
    with pytest.raises(ombre.UsageError, match=r"takes an ombre\.AccelerationStructure"):
        rays.depth(CORNERS, ORIGINS, corners=CORNERS)
    with pytest.raises(ombre.UsageError, match="ends in 3"):
        ombre.AccelerationStructure(np.zeros((9, 2)), device=device)
    with pytest.raises(ombre.UsageError, match="past the last"):
        ombre.AccelerationStructure(CORNERS, [0, 1, 3], device)
    nothing = ombre.AccelerationStructure(CORNERS, [], device)
    assert rays.depth(nothing, ORIGINS, corners=CORNERS).tolist() == [100, 100]
