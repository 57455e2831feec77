// Each keeps its own ids. One loop runs past its [MaxIters], and lanes go back through another from different starts.
//! groups 2
//! buffer sums zeros 110
//! tolerance 0 0
//! expect sums = 1984 192 4032 960 64 64 0 192 384 576 768 960 1152 1344 128 320 512 704 896 1088 1280 1472 256 448
//! expect sums = 640 832 1024 1216 1408 1600 192 288 384 480 576 672 768 864 256 352 448 544 640 736 832 928 320 416
//! expect sums = 512 608 704 800 896 992 384 480 576 672 768 864 960 1056 1134 2268 3402 4536 5670 6804 7938 9072 558
//! expect sums = 1116 1674 2232 2790 3348 3906 4464 270 540 810 1080 1350 1620 1890 2160 126 252 378 504 630 756 882
//! expect sums = 1008 54 108 162 216 270 324 378 432 18 36 54 72 90 108 126 144
RWStructuredBuffer<Atomic<float>> sums;

[BackwardDerivative(weightBackward)]
float weight(uint at) { return 1; }

void weightBackward(uint at, float d) { sums[62 + at].add(d); }

[Differentiable]
float horner(uint count)
{
    float total = 0;
    [MaxIters(6)]
    for (uint i = 0; i < count; i++)
    {
        total *= 2;
        [ForceUnroll]
        for (uint c = 0; c < 8; c++)
            total += (c + 1) * weight(8 * i + c);
    }
    return total;
}

[shader("compute")] [numthreads(16, 4, 1)]
void computeMain(uint3 id: SV_DispatchThreadID, uint3 inGroup: SV_GroupThreadID, uint index: SV_GroupIndex,
                 uint3 group: SV_GroupID)
{
    sums[0].add(id.x);
    sums[1].add(id.y);
    sums[2].add(index);
    sums[3].add(inGroup.x);
    sums[4 + group.x].add(1);
    [MaxIters(4)]
    for (uint i = 0; i < 3 + 4 * group.x; i++)
        [ForceUnroll]
        for (uint c = 0; c < 8; c++)
            sums[6 + 8 * i + c].add(i + c * id.y);
    bwd_diff(horner)(index % 7, 1.0);
}
