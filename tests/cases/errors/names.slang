// Each unknown name is reported, with the nearest one that exists.
struct Light { float intensity; }
namespace scene { static const int kCount = 1; }
flaot brightness; //! error did you mean `float`
void f(Light light, float radius)
{
    float a = light.intesity; //! error did you mean `intensity`
    float b = nromalize(radius); //! error did you mean `normalize`
    float c = scene::kCuont; //! error did you mean `kCount`
    float d = a + b + brightness + max(first, //! error `first`
                                       second); //! error `second`
    { float inner = 1; }
    d = inner; //! error nothing is called `inner`
    float d; //! error declared twice
    d = Light; //! error is a type
    radius e; //! error is not a type
    d = this.x; //! error there is no `this`
}
float g(vec3 v) { return 0; } //! error Slang writes `float3`
void h(float3& v) {} //! error in place of a reference
struct Light {} //! error declared twice
struct Counter { int count; static int read() { return count; } } //! error belongs to each value

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
