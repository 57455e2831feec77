// A host may leave a uniform buffer unbound where no thread reads it, so its load stays under the test. That of a push
// constant need not.
struct Extra { float gain; };
RWStructuredBuffer<float> data;
ConstantBuffer<Extra> extras[4];

[numthreads(1, 1, 1)]
void main(uniform uint count, uniform float bias)
{
    float x = data[0];
    if (count > 3)
        x *= extras[3].gain;
    if (count > 4)
        x += bias;
    data[0] = x;
}

/* Pass: flatten
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: u32 = load @count
  %5: bool = lt 3u, %4
  %6: f32 = if %5 {
    %7: &uniform constant_buffer<$Extra, dim1> = access @extras, 3
    %8: constant_buffer<$Extra, dim1> = load %7
    %9: &uniform $Extra = contents %8
    %10: &uniform f32 = access %9, 0u
    %11: f32 = load %10
    %12: f32 = mul %3, %11
    yield %12
  } else {
    yield %3
  }
  %13: bool = lt 4u, %4
  %14: f32 = load @bias
  %15: f32 = add %6, %14
  %16: f32 = select %13, %15, %6
  store %2, %16
}
*/
