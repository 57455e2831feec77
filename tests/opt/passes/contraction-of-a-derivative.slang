// The tangent's products are fused, and the value's are left as they are written.
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x, float y) { return x * y + 3 * x; }

[numthreads(1, 1, 1)]
void main()
{
    let result = fwd_diff(f)(diffPair(data[0], data[1]), diffPair(data[2], 0.0));
    data[0] = result.p;
    data[1] = result.d;
}

/* Pass: contraction
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 1u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 2u
  %7: f32 = load %6
  %8: f32 = mul %3, %7
  %9: f32 = mul %3, 3.0
  %10: f32 = add %8, %9
  store %2, %10
  %11: f32 = mul %5, 3.0
  %12: bool = ne %5, 0.0
  %13: f32 = select %12, %7, 0.0
  %14: f32 = mul #1 %5, %13
  %15: f32 = add %11, %14
  store %4, %15
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 1u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 2u
  %7: f32 = load %6
  %8: f32 = mul %3, %7
  %9: f32 = mul %3, 3.0
  %10: f32 = add %8, %9
  store %2, %10
  %11: bool = ne %5, 0.0
  %12: f32 = mul %5, %7
  %13: f32 = select %11, %12, 0.0
  %14: f32 = fma %5, 3.0, %13
  store %4, %14
}
*/
