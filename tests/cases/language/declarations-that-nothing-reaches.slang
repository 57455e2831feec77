// What is not supported, or not linked, fails the build only if an entry point reaches it.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 3
//! expect result = 2 3 63586
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

using namespace linalg;
extern static const int rank;
struct Shape<let N : int> { int sizes[N]; }
typealias CallShape = Shape<rank>;
static int strides[rank + 1];
int total(CallShape shape) { return shape.sizes[rank - 1] * strides[0]; }

struct Ordered { RasterizerOrderedTexture2D<float> image; static int version() { return 3; } }
struct Holder : IShown { Ordered ordered; int shown() { return 0; } }
interface IShown { int shown(); }
extension TextureBuffer : IShown { int shown() { return 1; } }
int which(TextureBuffer hit) { return 1; }
int which(int number) { return 2; }
void trace(Holder holder) { TextureBuffer hit; which(hit); }

[__AttributeUsage(_AttributeTargets.Var)] struct LabelAttribute { string text; }
int hashOf(String text) { return getStringHash(text); }

[numthreads(1, 1, 1)]
void computeMain()
{
    put(which(input[1]));
    put(Ordered.version());
    put(hashOf("abc") & 0xffff); // 97 * 65599^2 + 98 * 65599 + 99
}
