// Wave operations, over more than one subgroup, with every lane active and with some.
//! check -DT=float -DWHEN=true --samples 4 --threads 20 --at lane=thread
//! check -DT=float "-DWHEN=lane % 3 != 0" --samples 4 --threads 20 --at lane=thread
//! check -DT=half -DWHEN=true --samples 4 --threads 4 --at lane=thread
//! check -DT=double -DWHEN=true --samples 4 --threads 4 --at lane=thread
#define WAVE(f)                                                                               \
    [Differentiable] void f##Of(inout T a, inout vector<T, 2> b, inout matrix<T, 2, 2> c, int lane) \
    {                                                                                         \
        if (WHEN)                                                                             \
        {                                                                                     \
            a = f(a);                                                                         \
            b = f(b);                                                                         \
            c = f(c);                                                                         \
        }                                                                                     \
    }

WAVE(WaveActiveSum)
WAVE(WaveActiveProduct)
WAVE(WaveActiveMin)
WAVE(WaveActiveMax)
WAVE(WavePrefixSum)
WAVE(WavePrefixProduct)
WAVE(WaveReadLaneFirst)

[Differentiable] vector<T, 2> shuffles(vector<T, 2> x, int lane)
{
    return WaveReadLaneAt(x, WaveGetLaneIndex() / 2) * WaveBroadcastLaneAt(x, 3) + WaveShuffle(x.y, WaveGetLaneIndex() ^ 1);
}

[Differentiable] T productWithZeros(T x, int lane)
{
    let factor = lane % 4 == 1 ? x - detach(x) : x;
    return WaveActiveProduct(factor) + WavePrefixProduct(factor);
}
