// A type may be far larger than its text, and is refused without being spelt out.
struct Twice<T> { T a; T b[1]; }
typealias X4<T> = Twice<Twice<Twice<Twice<T>>>>;
typealias X16<T> = X4<X4<X4<X4<T>>>>;
static const int kSize = sizeof(X16<X16<X16<float>>>); //! error reaches the limit

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
