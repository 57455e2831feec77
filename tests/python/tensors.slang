import slangpy;

struct Point { float2 at; int kind; }

float corner(Tensor<float, 3> t, int i) { return t[i, 1, 2] + 10 * t[int3(2, 1, i)] + 100 * t.load(i, 0, t.shape[2] - 1); }
float kindOf(Tensor<Point, 2> points, int2 at) { return points[at].kind * points[at].at.y; }
void count(AtomicTensor<float2, 1> bins, int bin) { bins.add(bin, float2(1, bin)); }
float3 blended(ITensor<float3, 2> image, float2 uv) { return image.sample(uv); }

[Differentiable] void product(IDiffTensor<float, 2> a, DiffTensor<float, 2> b, IWDiffTensor<float, 2> c, int at[2])
{
    float sum = 0;
    for (int k = 0; k < a.shape[1]; k++) sum += a[at[0], k] * b.load(k, at[1]);
    c[at] = sum;
}

[Differentiable] void scatter(RWDiffTensor<float, 2> sums, int bin, float x) { sums.add(bin, 1, x * x); }

struct Layer
{
    DiffTensor<float, 1> weights;
    int pick;
}

[Differentiable] float chained(Layer layers[2]) { return layers[0].weights[layers[0].pick] * layers[1].weights[layers[1].pick]; }

[AutoPyBindCUDA] [CUDAKernel] [Differentiable]
void cube(DiffTensorView x, TensorView<int> powers, DiffTensorView y)
{
    let at = (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).yx;
    y.storeOnce(at, x[at] * x[at.x, at.y] * x.load(at));
    powers[at] = x.size(1) * x.dims();
}

[CUDAKernel] [Differentiable] void powers(DiffTensorView x, DiffTensorView y)
{
    let at = (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).xy;
    y[at] = pow(x[at.x], at.y);
}

// A backward rule that reads the finished output, as hand-written rasterisers do.

[BackwardDerivative(growBackward)] float grow(float x, DiffTensorView y, uint i) { return exp(x); }
void growBackward(inout DifferentialPair<float> x, DiffTensorView y, uint i, float d) { x = diffPair(x.p, d * y[i]); }

groupshared float neighbours[4];

[AutoPyBindCUDA] [CUDAKernel] [Differentiable]
void growAll(DiffTensorView x, DiffTensorView y)
{
    let i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    neighbours[cudaThreadIdx().x] = x[i];
    GroupMemoryBarrierWithGroupSync();
    y[i] = grow(neighbours[cudaBlockDim().x - 1 - cudaThreadIdx().x], y, i);
}

[Differentiable] float line(DiffTexture1D<float> texture, DiffSampler how, float u, float level)
{
    return texture.SampleLevel(how, u, level);
}

[Differentiable] float3 flat(DiffTexture2D<float3> texture, DiffSampler how, float2 uv, float level = 0)
{
    return texture.SampleLevel(how, uv, level);
}

[Differentiable] float3 slanted(DiffTexture2D<float3> texture, float2 uv, float2 alongX, float2 alongY)
{
    return texture.SampleGrad(DiffSampler(), uv, alongX, alongY);
}

[Differentiable] float3 texel(DiffTexture2D<float3> texture, int3 place) { return texture.Load(place); }
[Differentiable] float solid(DiffTexture3D<float> texture, DiffSampler how, float3 at) { return texture.SampleLevel(how, at, 0); }

[Differentiable] float2 sky(DiffTextureCube<float2> texture, DiffSampler how, float3 direction)
{
    return texture.SampleLevel(how, direction, 0);
}

float skyLevel(DiffTextureCube<float> texture, float3 direction, float3 along)
{
    return texture.SampleGrad(DiffSampler(), direction, along, 0);
}

float2 realSky(TextureCube<float2> texture, SamplerState how, float3 direction) { return texture.SampleLevel(how, direction, 0); }

import ombre;

[Differentiable] float[3][8] activations(nn.Dense<2, 3> layer, float2 x)
{
    let y = layer(x);
    return { nn.relu(y), nn.leakyRelu(y), nn.elu(y), nn.sigmoid(y), nn.softplus(y), nn.silu(y), nn.gelu(y), nn.softmax(y) };
}

[Differentiable] float3 places(float x)
{
    let call = CallShapeInfo::get_call_id();
    let last = call.dimensionality - 1;
    return x * float3(10 * call.shape[0] + call.shape[last], CallShapeInfo::get_call_group_id().shape[last],
                      CallShapeInfo::get_call_group_thread_id().shape[last]);
}

[CUDAKernel] void cubeBackward(DiffTensorView x, TensorView<int> powers, DiffTensorView y) { bwd_diff(cube)(x, powers, y); }
[CUDAKernel] void oneBlock(TensorView<int> places) { places[cudaThreadIdx().x] = cudaThreadIdx().x; }
[Differentiable] float between(IDiffTensor<float, 2> image, float2 uv) { return image.sample(uv); }
void betweenBackward(DiffTensor<float, 2> image, float2 uv)
{
    var at = diffPair(uv);
    bwd_diff(between)(image, at, 4.0);
}

[Differentiable] float chosen(DiffTexture2D<float> maps[3], int which, int2 at) { return maps[which][at]; }
uint4 sizes(DiffTexture2D<float> map)
{
    uint4 found;
    float width, height;
    map.GetDimensions(1, found.x, found.y, found.z);
    map.GetDimensions(width, height);
    return uint4(found.xyz, uint(height));
}
struct Scaled { float* values; float by; }
[numthreads(1, 1, 1)] void scaleBy(uniform Scaled* scaled) { scaled.values[0] *= scaled.by; }
[CUDAKernel] void highest(TensorView<uint> found)
{
    uint before;
    found.InterlockedMax(0, (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).x, before);
}
