// What a syntax error spoils is not reported again where it is used, and other errors still are.
RWStructuredBuffer<float> result;

float twice(float a b) { return 2 * a; }  //! error expected ')'
float twice(float a, float b) { return 2 * a * b; }
typealias Real = ;  //! error expected a type

struct Box
{
    float size;
    float area(,) { return size * size; }  //! error expected a type
}

float half_of(float x)
{
    return x / ;  //! error expected an expression
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    const float x = 1 +;  //! error expected an expression
    let y = (2;           //! error expected ')'
    Real z = 3;
    Box box = {1};
    result[0] = x + y + z + twice(1) + box.area() + half_of(2);
    result[1] = missing;  //! error missing
}
