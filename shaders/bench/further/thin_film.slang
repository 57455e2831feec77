// Iridescent coating: colour of a four-layer film over 16 wavelengths, and its forward derivative by each thickness.
//! groups 256
//! buffer films uniform 81920 0.1 0.9
//! buffer result zeros 196608
//! compare result
[[vk::binding(0)]] StructuredBuffer<float> films;
[[vk::binding(1)]] RWStructuredBuffer<float> result;

static const int kLayers = 4;
static const int kBands = 16;

struct Complex : IDifferentiable
{
    float re;
    float im;

    [Differentiable] float norm() { return re * re + im * im; }
}

[Differentiable]
Complex multiply(Complex a, Complex b) { return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re }; }

[Differentiable]
Complex divide(Complex a, Complex b)
{
    float scale = 1 / b.norm();
    return { scale * (a.re * b.re + a.im * b.im), scale * (a.im * b.re - a.re * b.im) };
}

// The reflected amplitude above an interface, given the echo that arrives from below it.
[Differentiable]
Complex throughInterface(float above, float below, Complex echo)
{
    float r = (above - below) / (above + below);
    return divide(Complex(r + echo.re, echo.im), Complex(1 + r * echo.re, r * echo.im));
}

float3 sensitivity(float microns)
{
    float3 away = (microns - float3(0.6, 0.55, 0.45)) / float3(0.05, 0.055, 0.035);
    return exp(-away * away) / 5;
}

[Differentiable]
float3 filmColor(float4 thickness, no_diff float cosine)
{
    float sineSquared = 1 - cosine * cosine;
    float3 color = 0;
    for (int band = 0; band < kBands; band++)
    {
        float microns = lerp(0.4, 0.7, (band + 0.5) / kBands);
        float below = sqrt(2.31 - sineSquared);
        Complex echo = { 0, 0 };
        for (int layer = 0; layer < kLayers; layer++)
        {
            float index = layer % 2 == 0 ? 2.2 + 0.04 / (microns * microns) : 1.38;
            float normal = sqrt(index * index - sineSquared);
            float phase = 12.566371 * normal * thickness[layer] / microns;
            float loss = exp(-0.005 * phase);
            echo = multiply(throughInterface(normal, below, echo), Complex(loss * cos(phase), loss * sin(phase)));
            below = normal;
        }
        color += throughInterface(cosine, below, echo).norm() * no_diff sensitivity(microns);
    }
    return pow(max(color, 1e-4), 1 / 2.2);
}

float4 thicknessAt(uint i) { return 0.3 * float4(films[5 * i], films[5 * i + 1], films[5 * i + 2], films[5 * i + 3]); }

void write3(uint at, float3 v)
{
    result[at] = v.x;
    result[at + 1] = v.y;
    result[at + 2] = v.z;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { write3(3 * id.x, filmColor(thicknessAt(id.x), films[5 * id.x + 4])); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    for (int layer = 0; layer < kLayers; layer++)
    {
        float4 seed = 0;
        seed[layer] = 1;
        let color = fwd_diff(filmColor)(diffPair(thicknessAt(id.x), seed), films[5 * id.x + 4]);
        write3(12 * id.x + 3 * layer, color.d);
    }
}
