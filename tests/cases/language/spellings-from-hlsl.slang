//! buffer o = 5 0 0 0
//! set view.Camera.zoom = 3
//! buffer cell = 7
//! expect o = 5 3 7 8
struct Camera { float zoom; }
cbuffer View { Camera Camera; } view;
RWStructuredBuffer<float> o;
uniform float* cell;

bool isPowerOfTwo(int n) { return (n & (n - 1)) == 0; }
float checked<int N>()
{
    static_assert(isPowerOfTwo(N) && __isFloat<half>(), "N must be a power of two");
    return N;
}

[numthreads(1, 1, 1)]
void computeMain()
{
    o[1] = view.Camera.zoom;
    o[2] = vk::BufferPointer<float>(cell).Get();
    o[3] = checked<8>();
}
