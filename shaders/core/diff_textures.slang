// Textures whose sampling has derivatives: by the texels, the coordinates and the level. They filter as Vulkan does, in
// plain code. `values` holds the mip levels one after another, each in row-major order, and a cube's with six faces.

#include "elements.slangh"

enum DiffFilter { Nearest, Linear }
enum DiffEdge { Repeat, Mirror, Clamp, Zero }

struct DiffSampler
{
    DiffFilter filter = DiffFilter.Linear;  // Between texels, and between levels.
    DiffEdge edge = DiffEdge.Clamp;

    /// The texel that stands for this one on an axis, or -1 for none.
    int __wrap(int texel, int size)
    {
        if (edge == DiffEdge.Clamp) return clamp(texel, 0, size - 1);
        if (edge == DiffEdge.Zero) return texel >= 0 && texel < size ? texel : -1;
        let period = edge == DiffEdge.Mirror ? 2 * size : size;
        let phase = texel < 0 ? period - 1 - (-1 - texel) % period : texel % period;
        return phase < size ? phase : period - 1 - phase;
    }

    /// The first of the two texels to blend at a place that is measured in texels, and the weight of the second.
    [Differentiable] float __cell(float place, out int first)
    {
        let shifted = clamp(filter == DiffFilter.Linear ? place - 0.5 : floor(place), -1e9, 1e9);
        first = int(floor(shifted));
        return shifted - floor(shifted);
    }
}

// `size` names the field with that of the first level, with the width first.
#define LEVELS(D, Place, faces, size)                                                                            \
    StructuredBuffer<T> values;                                                                                  \
    RWStructuredBuffer<T> gradients;                                                                             \
    uint size[D];                                                                                                \
    uint _levels;                                                                                                \
    DIFF_READ                                                                                                    \
                                                                                                                 \
    int __size(int axis, int level) { return max(int(size[axis]) >> level, 1); }                                 \
    int __start(int level)                                                                                       \
    {                                                                                                            \
        int start = 0;                                                                                           \
        for (int below = 0; below < level; below++)                                                              \
        {                                                                                                        \
            int count = faces;                                                                                   \
            [ForceUnroll] for (int axis = 0; axis < D; axis++) count *= __size(axis, below);                     \
            start += count;                                                                                      \
        }                                                                                                        \
        return start;                                                                                            \
    }                                                                                                            \
                                                                                                                 \
    /* For a fragment shader, whose neighbours give the steps. */                                                \
    [Differentiable] T Sample(DiffSampler sampler, Place place)                                                  \
    {                                                                                                            \
        return SampleGrad(sampler, place, ddx(detach(place)), ddy(detach(place)));                               \
    }                                                                                                            \
                                                                                                                 \
    [Differentiable] T SampleLevel(DiffSampler sampler, Place place, float level)                                \
    {                                                                                                            \
        let last = int(_levels) - 1;                                                                             \
        let within = clamp(level, 0, last);                                                                      \
        let blends = sampler.filter == DiffFilter.Linear && last > 0;                                            \
        let first = blends ? min(int(within), last - 1) : int(ceil(within + 0.5)) - 1;                           \
        var result = __filter(sampler, place, first);                                                            \
        if (blends) result = result + (__filter(sampler, place, first + 1) - result).scale(within - first);      \
        return result;                                                                                           \
    }

/// From the squared lengths, in texels, of the steps to the next pixels.
[Differentiable] float __levelOfDetail(float alongX, float alongY) { return log2(max(max(alongX, alongY), 1)) / 2; }

#define FLAT(D, Place)                                                                                           \
    LEVELS(D, Place, 1, _size)                                                                                   \
                                                                                                                 \
    /* The texel's place, and then its level. Outside the texture it gives zero. */                              \
    [Differentiable] T Load(vector<int, D + 1> place)                                                            \
    {                                                                                                            \
        let level = place[D];                                                                                    \
        var inside = uint(level) < _levels;                                                                      \
        int at = 0;                                                                                              \
        [ForceUnroll] for (int axis = D - 1; axis >= 0; axis--)                                                  \
        {                                                                                                        \
            inside = inside && uint(place[axis]) < __size(axis, level);                                          \
            at = at * __size(axis, level) + place[axis];                                                         \
        }                                                                                                        \
        if (!inside) return T(0);                                                                                \
        return __read(__start(level) + at);                                                                      \
    }                                                                                                            \
                                                                                                                 \
    __subscript(vector<int, D> place) -> T                                                                       \
    {                                                                                                            \
        [Differentiable] get                                                                                     \
        {                                                                                                        \
            var withLevel = vector<int, D + 1>(0);                                                               \
            [ForceUnroll] for (int axis = 0; axis < D; axis++) withLevel[axis] = place[axis];                    \
            return Load(withLevel);                                                                              \
        }                                                                                                        \
    }                                                                                                            \
                                                                                                                 \
    [Differentiable] T SampleGrad(DiffSampler sampler, Place place, Place alongX, Place alongY)                  \
    {                                                                                                            \
        vector<float, D> size;                                                                                   \
        [ForceUnroll] for (int axis = 0; axis < D; axis++) size[axis] = _size[axis];                             \
        let x = size * alongX;                                                                                   \
        let y = size * alongY;                                                                                   \
        return SampleLevel(sampler, place, __levelOfDetail(dot(x, x), dot(y, y)));                               \
    }                                                                                                            \
                                                                                                                 \
    [Differentiable] T __filter(DiffSampler sampler, vector<float, D> place, int level)                          \
    {                                                                                                            \
        int texels[D][2];                                                                                        \
        float weights[D];                                                                                        \
        [ForceUnroll] for (int axis = 0; axis < D; axis++)                                                       \
        {                                                                                                        \
            int first;                                                                                           \
            let size = __size(axis, level);                                                                      \
            weights[axis] = sampler.__cell(place[axis] * size, first);                                           \
            texels[axis][0] = sampler.__wrap(first, size);                                                       \
            texels[axis][1] = sampler.__wrap(first + 1, size);                                                   \
        }                                                                                                        \
        let start = __start(level);                                                                              \
        var sum = T(0);                                                                                          \
        [ForceUnroll] for (int corner = 0; corner < 1 << D; corner++)                                            \
        {                                                                                                        \
            var counts = corner == 0 || sampler.filter == DiffFilter.Linear;                                     \
            int at = 0;                                                                                          \
            float weight = 1;                                                                                    \
            [ForceUnroll] for (int axis = D - 1; axis >= 0; axis--)                                              \
            {                                                                                                    \
                let side = corner >> axis & 1;                                                                   \
                counts = counts && (sampler.edge != DiffEdge.Zero || texels[axis][side] >= 0);                   \
                at = at * __size(axis, level) + texels[axis][side];                                              \
                weight *= side == 1 ? weights[axis] : 1 - weights[axis];                                         \
            }                                                                                                    \
            if (counts) sum = sum + __read(start + at).scale(weight);                                            \
        }                                                                                                        \
        return sum;                                                                                              \
    }

// The sizes of the first level, or those of any and the number of levels.
#define DIMENSIONS(AXES)                                                                       \
    void GetDimensions<N : __BuiltinArithmeticType>(uint level AXES(PARAMETER), out N levels)  \
    {                                                                                          \
        AXES(MEASURE)                                                                          \
        levels = N(_levels);                                                                   \
    }                                                                                          \
    void GetDimensions<N : __BuiltinArithmeticType>(REST(AXES(PARAMETER)))                     \
    {                                                                                          \
        let level = 0;                                                                         \
        AXES(MEASURE)                                                                          \
    }
#define PARAMETER(name, axis) , out N name
#define MEASURE(name, axis) name = N(__size(axis, level));
#define AFTER_FIRST(first, ...) __VA_ARGS__
#define REST(...) AFTER_FIRST(__VA_ARGS__)
#define LINE(X) X(width, 0)
#define PLANE(X) LINE(X) X(height, 1)
#define VOLUME(X) PLANE(X) X(depth, 2)

[__values_and_gradients] struct DiffTexture1D<T : IFloat = float4> { FLAT(1, float) DIMENSIONS(LINE) }
[__values_and_gradients] struct DiffTexture2D<T : IFloat = float4> { FLAT(2, float2) DIMENSIONS(PLANE) }
[__values_and_gradients] struct DiffTexture3D<T : IFloat = float4> { FLAT(3, float3) DIMENSIONS(VOLUME) }

// A cube's faces are +x, -x, +y, -y, +z and -z.

int __faceOf(float3 direction)
{
    let size = abs(direction);
    let axis = size.z >= max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
    return 2 * axis + (direction[axis] < 0 ? 1 : 0);
}

/// Its rows are the directions of the face's u and v, and its normal.
float3x3 __axesOf(int face)
{
    let sign = face % 2 == 0 ? 1.0 : -1.0;
    if (face < 2) return float3x3(0, 0, -sign, 0, -1, 0, sign, 0, 0);
    if (face < 4) return float3x3(1, 0, 0, 0, 0, sign, 0, sign, 0);
    return float3x3(sign, 0, 0, 0, -1, 0, 0, 0, sign);
}

/// It blends across the edges of its faces, whatever the sampler's edge mode.
[__values_and_gradients] struct DiffTextureCube<T : IFloat = float4>
{
    LEVELS(2, float3, 6, _faceSize)
    DIMENSIONS(PLANE)

    /// The texel's column, row, face and level. Outside the texture it gives zero.
    [Differentiable] T Load(int4 place)
    {
        let size = __size(0, place.w);
        if (any(uint4(place) >= uint4(size, size, 6, _levels))) return T(0);
        return __read(__start(place.w) + (place.z * size + place.y) * size + place.x);
    }

    [Differentiable] T SampleGrad(DiffSampler sampler, float3 direction, float3 alongX, float3 alongY)
    {
        let axes = no_diff __axesOf(__faceOf(detach(direction)));
        let at = mul(axes, direction);
        let scale = _faceSize[0] / (2 * at.z * at.z);
        let x = (mul(axes, alongX).xy * at.z - at.xy * mul(axes, alongX).z) * scale;
        let y = (mul(axes, alongY).xy * at.z - at.xy * mul(axes, alongY).z) * scale;
        return SampleLevel(sampler, direction, __levelOfDetail(dot(x, x), dot(y, y)));
    }

    /// A texel that lies one step past an edge of its face is on the next face.
    int __place(int face, int2 texel, int size)
    {
        let centre = float2(2 * texel + 1 - size);
        let past = any(abs(centre) > size);
        let direction = mul(float3(clamp(centre, -size, size), past ? size - 1 : size), __axesOf(face));
        let found = __faceOf(direction);
        let at = int2((mul(__axesOf(found), direction).xy + size) / 2);
        return (found * size + at.y) * size + at.x;
    }

    /// Past a corner there is none, so the three that meet there stand for it.
    [Differentiable] T __texel(int start, int face, int2 texel, int size)
    {
        let inside = clamp(texel, 0, size - 1);
        if (any(texel == inside)) return __read(start + __place(face, texel, size));
        let sum = __read(start + __place(face, inside, size)) + __read(start + __place(face, int2(texel.x, inside.y), size));
        return (sum + __read(start + __place(face, int2(inside.x, texel.y), size))).scale(1.0 / 3);
    }

    [Differentiable] T __filter(DiffSampler sampler, float3 direction, int level)
    {
        let face = __faceOf(detach(direction));
        let at = mul(no_diff __axesOf(face), direction);
        let size = __size(0, level);
        let place = (at.xy / at.z + 1) / 2 * size;
        int2 first;
        let weights = float2(sampler.__cell(place.x, first.x), sampler.__cell(place.y, first.y));
        let linear = sampler.filter == DiffFilter.Linear;
        first = clamp(first, linear ? -1 : 0, size - 1);
        var sum = T(0);
        for (int corner = 0; corner < (linear ? 4 : 1); corner++)
        {
            let side = int2(corner & 1, corner >> 1);
            let weight = select(side == 1, weights, 1 - weights);
            sum = sum + __texel(__start(level), face, first + side, size).scale(weight.x * weight.y);
        }
        return sum;
    }
}
