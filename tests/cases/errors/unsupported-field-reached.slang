// The error is at the cause, however it is reached.
struct Ordered { RasterizerOrderedTexture2D<float> image; int id; } //! error ordered views
struct Holder { Ordered ordered; }
RWStructuredBuffer<int> result;
int idOf(Holder holder) { return holder.ordered.id; }
[numthreads(1, 1, 1)] void computeMain() { result[0] = idOf({}); }
