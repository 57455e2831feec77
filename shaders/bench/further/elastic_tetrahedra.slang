// Soft body: neo-Hookean energy of a lattice of tetrahedra with one muscle fibre each, forces scattered to the nodes.
//! groups 3072
//! buffer offsets uniform 107811 -0.15 0.15
//! buffer materials uniform 589824 0.2 1
//! buffer forces zeros 107811
//! buffer energies zeros 196608
//! compare forces
[[vk::binding(0)]] StructuredBuffer<float> offsets;
[[vk::binding(1)]] StructuredBuffer<float> materials;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> forces;
[[vk::binding(3)]] RWStructuredBuffer<float> energies;

static const int kCells = 32;

struct Tetrahedron
{
    int3 nodes[4];
    float3x3 restInverse;
    float shear;
    float bulk;
    float activation;
}

int addressOf(int3 node) { return 3 * ((node.z * (kCells + 1) + node.y) * (kCells + 1) + node.x); }

[BackwardDerivative(positionBackward)]
float3 position(int3 node)
{
    int at = addressOf(node);
    return float3(node) + float3(offsets[at], offsets[at + 1], offsets[at + 2]);
}

void positionBackward(int3 node, float3 d)
{
    for (int axis = 0; axis < 3; axis++)
        forces[addressOf(node) + axis].add(d[axis]);
}

// A cube splits into six tetrahedra, one for each order in which a path can take the three axes.
Tetrahedron tetrahedronAt(int i)
{
    int cube = i / 6;
    Tetrahedron t;
    t.nodes[0] = int3(cube % kCells, cube / kCells % kCells, cube / (kCells * kCells));
    for (int edge = 0; edge < 3; edge++)
    {
        int3 along = int3(int3(0, 1, 2) == (i + edge * (1 + i % 2)) % 3);
        t.nodes[edge + 1] = t.nodes[edge] + along;
        t.restInverse[edge] = float3(along);
    }
    t.shear = materials[3 * i];
    t.bulk = 4 * materials[3 * i + 1];
    t.activation = materials[3 * i + 2];
    return t;
}

[Differentiable]
float energy(Tetrahedron t)
{
    float3 x[4];
    [ForceUnroll]
    for (int k = 0; k < 4; k++)
        x[k] = position(t.nodes[k]);
    float3x3 deformation = mul(transpose(float3x3(x[1] - x[0], x[2] - x[1], x[3] - x[2])), t.restInverse);
    float3x3 strain = mul(transpose(deformation), deformation);
    float logVolume = log(max(determinant(deformation), 0.05));
    float density = 0.5 * t.shear * (strain[0][0] + strain[1][1] + strain[2][2] - 3 - 2 * logVolume);
    density += 0.5 * t.bulk * logVolume * logVolume;
    float stretch = length(mul(deformation, float3(0.6, 0, 0.8))) - (1 - 0.1 * t.activation);
    if (stretch > 0)
        density += 2 * t.activation * stretch * stretch;
    return density / 6;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { energies[id.x] = energy(tetrahedronAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(energy)(tetrahedronAt(id.x), -1.0); }
