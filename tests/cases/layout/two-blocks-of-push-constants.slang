[[vk::push_constant]] float rate;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uniform float bias)
{
    result[0] = bias;
    result[1] = rate; //! error second block of push constants
}
