//! The cases in `internal-testdata/ingress`: each `NAME.in.yaml` beside what is made of it.

use std::{fs, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::core::ConfigMap;
use crate::api::crd::generate::check_generated;
use crate::api::{Key, Kind, Metadata, Object, ObjectId, Snapshot};
use crate::ingress::{Purpose, Settings, Source, convert_all};

const FOLDER: &str = "internal-testdata/ingress";

fn read(text: &str) -> Snapshot {
    let object = |document| {
        let document = Value::deserialize(document).unwrap();
        let kind = *Kind::ALL.iter().find(|kind| document["kind"] == kind.info().kind).unwrap();
        let metadata = Metadata::deserialize(&document["metadata"]).unwrap();
        (metadata.id(kind), Arc::new(Object::decode(kind, &metadata, &document)))
    };
    serde_yaml::Deserializer::from_str(text).map(object).collect()
}

#[test]
fn each_case_gives_its_objects_and_findings() {
    let folder = fs::read_dir(format!("{}/{FOLDER}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut cases = 0;
    for path in folder.map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".in.yaml") else { continue };
        let snapshot = read(&fs::read_to_string(&path).unwrap());
        let config =
            snapshot.get(&ObjectId { kind: Kind::ConfigMap, key: Key::new("edge", "nginx") });
        let listeners = json!([{ "name": "http", "protocol": "HTTP", "port": 80 }]);
        let settings = Settings {
            purpose: Purpose::Print,
            gateway: Key::new("edge", "edge"),
            listeners: Deserialize::deserialize(listeners).unwrap(),
            http_port: 80,
            https_port: 443,
            default_backend: None,
            backends_enabled: false,
            config: config
                .map(|it| it.spec::<ConfigMap>().unwrap().data.clone())
                .unwrap_or_default(),
        };
        let ingresses = snapshot.iter().filter(|(id, _)| id.kind == Kind::Ingress);
        let sources = Vec::from_iter(ingresses.map(|(id, object)| Source {
            key: &id.key,
            created: object.meta.created,
            ingress: object.spec().unwrap(),
        }));
        let conversion = convert_all(&sources, &snapshot, &settings);
        let reversed = Vec::from_iter(sources.into_iter().rev());
        assert_eq!(convert_all(&reversed, &snapshot, &settings), conversion, "{name}");

        let findings = conversion.findings.iter().map(|it| {
            let whose = it.ingress.as_ref().map_or("ConfigMap".to_owned(), Key::to_string);
            format!("# {whose}: {:?}: {}: {}\n", it.level, it.subject, it.message)
        });
        let objects = conversion
            .objects
            .iter()
            .map(|made| serde_yaml::to_string(&json!({ made.id.to_string(): made.spec })).unwrap());
        check_generated(
            &format!("{FOLDER}/{name}.out.yaml"),
            &String::from_iter(findings.chain(objects)),
        );
        cases += 1;
    }
    assert!(cases > 0);
}
