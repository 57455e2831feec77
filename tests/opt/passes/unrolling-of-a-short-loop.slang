// A short loop with a known count goes.
RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main()
{
    float product = 1;
    for (int i = 1; i < 4; i++)
        product *= data[i];
    data[0] = product;
}

/* Pass: loop unrolling
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: i32, %3: f32 = loop 1, 1.0 (%4: i32, %5: f32) {
    %6: u32 = convert %4
    %7: &storage f32 = access %1, %6
    %8: f32 = load %7
    %9: i32 = add %4, 1
    %10: bool = lt %9, 4
    %11: f32 = mul %5, %8
    yield %10, %9, %11
  }
  %12: &storage f32 = access %1, 0u
  store %12, %3
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 3u
  %7: f32 = load %6
  %8: &storage f32 = access %1, 0u
  %9: f32 = mul %3, %5
  %10: f32 = mul %7, %9
  store %8, %10
}
*/
