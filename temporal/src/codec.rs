//! Gives the workflow the reports that were too large for its history.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use temporalio_common::data_converters::{
    DataConverter, DefaultFailureConverter, PayloadCodec, PayloadConversionError, PayloadConverter,
    SerializationContextData,
};
use temporalio_common::protos::temporal::api::common::v1::Payload;
use wf::remote::{Report, Worker};

use crate::Result;

type Payloads = BoxFuture<'static, Result<Vec<Payload>, PayloadConversionError>>;

struct References(Arc<Worker>);

pub fn converter(clone: Arc<Worker>) -> DataConverter {
    DataConverter::new(
        PayloadConverter::default(),
        DefaultFailureConverter::default(),
        References(clone),
    )
}

impl PayloadCodec for References {
    /// A session has stored what is large before it gets here.
    fn encode(&self, _: &SerializationContextData, payloads: Vec<Payload>) -> Payloads {
        std::future::ready(Ok(payloads)).boxed()
    }

    fn decode(&self, _: &SerializationContextData, mut payloads: Vec<Payload>) -> Payloads {
        let clone = Arc::clone(&self.0);
        let decoded = async move {
            for payload in payloads.iter_mut().filter(|it| it.data.starts_with(br#"{"Stored":"#)) {
                let Report::Stored(reference) = serde_json::from_slice(&payload.data)? else {
                    continue;
                };
                let clone = Arc::clone(&clone);
                payload.data =
                    tokio::task::spawn_blocking(move || clone.stored_report(&reference)).await??;
            }
            Ok(payloads)
        };
        decoded.map(|decoded| decoded.map_err(PayloadConversionError::EncodingError)).boxed()
    }
}
