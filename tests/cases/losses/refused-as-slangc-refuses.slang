// A derivative that would have reached an output must not vanish.
RWStructuredBuffer<float> result;
Texture2D<float> image;
SamplerState smooth;
static float last;
struct Plain { float value; }
struct Mass : IDifferentiable
{
    float grams;
    float kilograms() { return grams / 1000; }
}
float plain(float x) { return x; }
[Differentiable] void give(float x, out float y) { y = x; }
[BackwardDerivative(weightBackward)] float weight(int i) { return result[i]; }
void weightBackward(int i, float d) { result[i + 1] += d; }

[Differentiable] void stores(float x)
{
    Plain holder, other;
    result[0] = x; //! error cannot hold one
    last = 2 * x; //! error cannot hold one
    holder.value = 3 * x; //! error cannot hold one
    give(4 * x, other.value); //! error cannot hold one
    result[1] = detach(x) + last + holder.value + other.value;
}

[Differentiable] void calls(float x, out float a, out float b, out float c)
{
    float carried = 0;
    a = 0;
    for (int i = 0; i < int(result[3]); i++)
    {
        a += plain(carried); //! error `plain` is not differentiable
        carried = x;
    }
    Mass mass = { x };
    b = mass.kilograms(); //! error `Mass.kilograms` is not differentiable
    b += image.SampleLevel(smooth, float2(x), 0); //! error this operation has none
    b += plain(weight(4)); //! error `plain` is not differentiable
    // None of these has a derivative to lose, or leads anywhere with it.
    c = plain(result[2]) + no_diff plain(x) + (plain(x) > 0 ? 1 : 0) + int(plain(x));
    float unused = plain(x);
    carried = detach(x);
    c += plain(carried);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(stores)(x);
    bwd_diff(calls)(x, 1, 1, 1);
    result[0] = x.d;
}
