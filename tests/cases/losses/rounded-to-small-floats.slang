// The small floats are not differentiable types, so only the last term has a slope.
//! buffer result = 3 0
//! expect result = 3 1
RWStructuredBuffer<float> result;

[Differentiable] float f(float x)
{
    float sum = float(BFloat16(x)); //! warning a derivative is lost
    sum += float(FloatE4M3(2 * x)); //! warning a derivative is lost
    sum += float2(vector<FloatE5M2, 2>(float2(3 * x))).y; //! warning a derivative is lost
    return sum + float(BFloat16(detach(x))) + x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { result[1] = fwd_diff(f)(diffPair(result[0], 1)).d; }
