// The neural texture of the folder above, with a DiffBuffer in place of its custom rule and no bounds on its loops.
//! groups 64
//! buffer weights uniform 1083 -0.4 0.4
//! buffer grads zeros 1083
//! buffer losses zeros 4096
//! compare grads
import ombre;

DiffBuffer<float> parameters;
RWStructuredBuffer<float> losses;

struct Layer<let In : int, let Out : int>
{
    uint offset;

    [Differentiable]
    float[Out] apply(float[In] x)
    {
        float y[Out];
        for (int row = 0; row < Out; row++)
        {
            float sum = parameters[offset + In * Out + row];
            for (int column = 0; column < In; column++)
                sum += parameters[offset + row * In + column] * x[column];
            y[row] = max(sum, 0.1 * sum);
        }
        return y;
    }
}

float[16] encode(float2 uv)
{
    float x[16];
    [ForceUnroll]
    for (int octave = 0; octave < 4; octave++)
    {
        float2 angle = uv * (3.14159265 * (1 << octave));
        x[4 * octave] = sin(angle.x);
        x[4 * octave + 1] = cos(angle.x);
        x[4 * octave + 2] = sin(angle.y);
        x[4 * octave + 3] = cos(angle.y);
    }
    return x;
}

[Differentiable]
float loss(no_diff float2 uv)
{
    Layer<16, 24> first = { 0 };
    Layer<24, 24> second = { 408 };
    Layer<24, 3> last = { 1008 };
    float y[3] = last.apply(second.apply(first.apply(no_diff encode(uv))));
    float3 error = float3(y[0], y[1], y[2]) - float3(uv, uv.x * uv.y);
    return dot(error, error);
}

float2 uvAt(uint i) { return (float2(i % 64, i / 64) + 0.5) / 64; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(uvAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(uvAt(id.x), 1.0); }
