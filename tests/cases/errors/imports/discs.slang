module discs;
namespace geo { public struct Disc { public float r; }; public interface IArea { float area(); }; public float unit() { return 2; } }
using namespace geo;
