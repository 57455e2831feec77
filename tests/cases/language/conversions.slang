// Which type an operation is done in, and which overload a number picks.
//! buffer result zeros 24
import imports.output;

float kind(int x) { return 1; }
float kind(uint x) { return 2; }
float kind(float x) { return 3; }
float kind(double x) { return 4; }
float kind(half x) { return 5; }
float kind(int64_t x) { return 6; }
float widest(float x) { return 1; }
float widest(float3 x) { return 2; }
void bump(inout int x) { x += 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    int i = late(-3);
    uint u = uint(late(2));
    half h = half(late(1.5));
    put(kind(i + u)); put(kind(i * 0.5)); put(kind(h * i)); put(kind(h * 2.0));
    //! expect result = 2 3 5 3
    put(kind(true + true)); put(kind(int64_t(1) + u)); put(kind(1.0l * 2)); put(kind(int16_t(1)));
    //! expect result = 1 6 4 1
    put(widest(1)); put(widest(int3(1)));
    //! expect result = 1 2
    put(i / 2); put(i % 2); put(i >> 1); put(int(late(-2.75))); put(bool(late(0.25)));
    //! expect result = -1 -1 -2 -2 1
    bump(u);
    i *= 1.5;
    put(u); put(i);
    //! expect result = 3 -3
    put((float2)float4(1, 2, 3, 4)); put(float4(float2x2(1, 2, 3, 4)).zw);
    //! expect result = 1 2 3 4
    put(((float2x2)float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9))[1]);
    //! expect result = 4 5
}
