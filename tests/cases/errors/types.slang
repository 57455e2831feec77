// Values must convert to the types that are asked of them.
struct Pair { float a, b; }
enum Colour { Red }
float big[-1]; //! error size
vector<float, 5> wide; //! error from 1 to 4
void nothing; //! error cannot be `void`
void f(float3 v, float2 w, Pair pair, int n)
{
    float2 a = v; //! error cast it
    float b = pair; //! error this is `Pair`, where `float` is needed
    float3 c = v + w; //! error does not apply to `float3` and `float2`
    float4 d = float4(v, w); //! error has 4 components, and these are 5
    Pair e = { 1, 2, 3 }; //! error no room
    float g = w.z; //! error no member `z`
    float h = v[3]; //! error no element 3
    float i[n]; //! error known at compile time
    float j = v.x & 1; //! error does not apply
    Colour k = 0; //! error cast it
    var l = { 1 }; //! error write the type
    float m = n > 0 ? pair : v; //! error no common type
    float o = pair[0]; //! error cannot be indexed
    float p = *n; //! error does not apply
    float q[1 / 0]; //! error divides by zero
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
